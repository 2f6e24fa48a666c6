"""The walls. A pass is a cookie that is good from one address only."""

from avito_parser.sandbox.markup import document

_TITLE = "Доступ ограничен: проблема с IP"

IP_NOTICE = document(f"<h1>{_TITLE}</h1><p>Подождите немного.</p>", _TITLE)

CHECK_SCRIPT_PATH = "/3f9a0c71be5d48e2a6c4.js"
CHECK_IMAGE_PATH = "/web/1/u"
CHECK_SCRIPT = f"new Image().src = '{CHECK_IMAGE_PATH}?' + Date.now()"
BROWSER_CHECK = (
    f'<html><head><meta http-equiv="refresh" content="1"><script src="{CHECK_SCRIPT_PATH}"></script></head></html>'
)


def _earn(cookie: str, reload_ms: int = 0) -> str:
    return f"fetch('/pass?{cookie}', {{method: 'POST'}}).then(() => setTimeout(() => location.reload(), {reload_ms}))"


def proof_of_work(seconds: float, cookie: str = "pass") -> str:
    return document(f"<h1>{_TITLE}</h1><script>setTimeout(() => {_earn(cookie)}, {seconds * 1000})</script>", _TITLE)


def security_check(seconds: float) -> str:
    """The proof of work under its other title."""
    script = f"<script>setTimeout(() => {_earn('pass')}, {seconds * 1000})</script>"
    return document(f'<p id="pow-status"></p>{script}', "Доступ ограничен: проверка безопасности")


def loading_stub(seconds: float) -> str:
    return document(
        f"<p>Подождите, идет загрузка</p><script>setTimeout(() => {_earn('pass')}, {seconds * 1000})</script>"
    )


def _captcha(when_solved: str) -> str:
    """The slider gives way only if its picture has loaded, as a person could not solve it otherwise."""
    body = f"""
<style>
  body {{ font: 16px sans-serif }}
  form > * {{ position: absolute; left: 40px; user-select: none }}
  #knob {{ top: 330px; width: 50px; height: 40px; background: #0af; border-radius: 6px }}
</style>
<h2>{_TITLE}</h2>
<form class="form js-firewall-form">
  <button type="button" name="submit" style="top: 90px; width: 140px; height: 40px">Продолжить</button>
  <img id="puzzle" src="/static/puzzle.svg" style="top: 150px" draggable="false" hidden><div id="knob" hidden></div>
</form>
<script>
  let grabbedAt = null
  document.querySelector('button').onclick = () => puzzle.hidden = knob.hidden = false
  knob.onmousedown = event => grabbedAt = event.clientX
  onmousemove = event => {{ if (grabbedAt !== null) knob.style.left = 40 + event.clientX - grabbedAt + 'px' }}
  onmouseup = event => {{
    if (grabbedAt !== null && Math.abs(event.clientX - grabbedAt - 200) < 20 && puzzle.naturalWidth) {when_solved}
    grabbedAt = null
  }}
</script>"""
    return document(body, _TITLE)


PROOF_OF_WORK = proof_of_work(0.7)
CAPTCHA = _captcha(_earn("pass"))
HCAPTCHA = document('<form><div class="h-captcha" data-sitekey="sandbox"></div></form>', _TITLE)
CAPTCHA_RELOADING_TWICE = _captcha(_earn("solved", reload_ms=300))
# The pass comes only at the end, so a browser that leaves early has solved the captcha for nothing.
CAPTCHA_SOLVED = _captcha("{}").replace(
    "</form>", f"</form><p>Проверка пройдена</p><script>setTimeout(() => {_earn('pass')}, 3000)</script>"
)
PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="160"><rect width="300" height="160" fill="#cde"/>'
    '<rect x="200" y="60" width="50" height="40" rx="6" fill="#456"/></svg>'
)
