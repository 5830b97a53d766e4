"""Names and replies that try to be more than text."""

HOSTILE_NAME = r"=HYPERLINK(1)<img src=x onerror=alert(1)>[a](http://x.invalid)|\input{b}_$%&"
HOSTILE_TEXT = r"""</script><script>document.title = 'owned'</script>
<img src="http://127.0.0.1:9/a.png" onerror="document.title = 'owned'">
[click](javascript:alert(1)) ![](http://127.0.0.1:9/b.png) <http://x.invalid>
$\href{javascript:alert(1)}{x}$ $\text{<img src=x onerror=alert(1)>}$ $\def\a{\a\a}\a$
$\style{position:fixed}{y}$ $\mbox{&lt;b&gt;}$
```"><img src=x>$z$
code
```
Final Answer: =cmd|' /C calc'!A0"""
