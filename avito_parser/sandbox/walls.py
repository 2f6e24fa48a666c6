"""The three walls. A pass is a cookie that is good from one address only."""

from avito_parser.sandbox.markup import document

_TITLE = "Доступ ограничен: проблема с IP"
_PASS = "fetch('/pass', {method: 'POST'}).then(() => location.reload())"

IP_NOTICE = document(f"<h1>{_TITLE}</h1><p>Подождите немного.</p>", _TITLE)
PROOF_OF_WORK = document(f"<h1>{_TITLE}</h1><script>setTimeout(() => {_PASS}, 700)</script>", _TITLE)

# The slider gives way only if its picture has loaded, as a person could not solve it otherwise.
CAPTCHA = document(
    f"""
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
    if (grabbedAt !== null && Math.abs(event.clientX - grabbedAt - 200) < 20 && puzzle.naturalWidth) {_PASS}
    grabbedAt = null
  }}
</script>""",
    _TITLE,
)
PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="160"><rect width="300" height="160" fill="#cde"/>'
    '<rect x="200" y="60" width="50" height="40" rx="6" fill="#456"/></svg>'
)
