"""Generated filler that gives a sandbox page the weight of a real one: its bytes, DOM nodes, scripts and images."""

import json
import secrets
from functools import cache

SEARCH_BYTES = 2_000_000
CARD_BYTES = 1_300_000
SCRIPTS = [f"/static/bundle-{index}.js" for index in range(4)]
_FUNCTIONS_PER_SCRIPT = 3000
_TILES = 400
_RECORD_BYTES = 200


def weigh_down(html: str, size: int) -> str:
    """No two pages get the same filler, so a browser can share nothing between them but the scripts."""
    salt = secrets.token_hex(4)
    tiles = "".join(_tile(salt, index) for index in range(_TILES))
    scripts = "".join(f'<script src="{path}" defer></script>' for path in SCRIPTS)
    filler = f"<aside>{tiles}</aside>{scripts}"
    state = _state(size - len(html.encode()) - len(filler.encode()))
    return html.replace("</body>", f"{filler}<script>window.ballast = {state}</script></body>", 1)


@cache
def script(path: str) -> str:
    """About 300 kB of functions, which all run and stay in memory, and listeners on the tiles."""
    functions = ",".join(
        f"function (state) {{ return {{name: '{path}#{index}', record: state[{index} % state.length]}} }}"
        for index in range(_FUNCTIONS_PER_SCRIPT)
    )
    return (
        f"window['{path}'] = [{functions}].map(make => [make, make(window.ballast)]);"
        "document.querySelectorAll('aside li').forEach(tile => tile.addEventListener('click', () => tile.remove()))"
    )


def _tile(salt: str, index: int) -> str:
    picture = f'<img src="/static/tile-{salt}-{index}.svg" loading="lazy" width="120" height="90" alt="">'
    return (
        f'<div class="tile-{salt}">{picture * (index % 4 == 0)}<ul>'
        f'<li><a href="/section/{salt}/{index}"><span>Раздел {index}</span></a></li>'
        f"<li><p><b>{salt}</b><span>Подборка запчастей</span></p></li></ul></div>"
    )


def _state(size: int) -> str:
    records = [
        {"id": 10**6 + index, "title": "Запчасть", "token": secrets.token_hex(60), "tags": [1, 2, 3]}
        for index in range(max(size // _RECORD_BYTES, 1))
    ]
    return json.dumps(records, ensure_ascii=False)
