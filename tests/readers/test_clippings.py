import pytest

TEX = '<semantics><mi>x</mi><annotation encoding="application/x-tex">\\frac{a}{b}</annotation></semantics>'


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ('It has over<a href="/s">60k</a>stars.', "It has over 60k stars."),
        ('Two <a href="/d">dome</a>s and 望<a href="/t">遠</a>鏡.', "Two domes and 望遠鏡."),
        ('<span style="display:block">Price</span><span>5</span> euros', "Price 5 euros"),
        ('It opened in 1821<a class="footnote-anchor" href="#n">1</a>.', "It opened in 1821."),
        ('It opened in 1821<a href="https://a.test/p#fn1"><sup>1</sup></a>.', "It opened in 1821."),
        ('It opened in 1821<span role="doc-noteref">1</span>.', "It opened in 1821."),
        ('It holds 10<span style="vertical-align: super">6</span> litres.', "It holds 10⁶ litres."),
        ('See part<a href="#s2">2</a> of it<a href="#fn3">3</a>.', "See part 2 of it."),
        ('See step <a href="#s3">3</a> or form <a href="#f">B</a>.', "See step 3 or form B."),
        (f'So <span><math>{TEX}</math><span class="katex-html">ab</span></span> holds.', "So $\\frac{a}{b}$ holds."),
        ('So <span class="MathJax">x2</span><script type="math/tex">x^2</script> holds.', "So $x^2$ holds."),
        ('So <math alttext="{\\displaystyle x_1}"><mi>x</mi></math> holds.', "So $x_1$ holds."),
        ('So <img class="latex" alt="e^x" src="a.png"> holds.', "So $e^x$ holds."),
        ("So <math><msubsup><mi>x</mi><mn>1</mn><mn>2</mn></msubsup></math> holds.", "So x_1^2 holds."),
    ],
)
def test_words_in_a_line(texts, markup, shown):
    assert texts("a.html", f"<p>{markup}</p>") == [shown]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        (
            '<ol start="3"><li><p>Wet it.</p><ol type="a"><li>Wait.</ol><li>Push.</ol>',
            ["3. Wet it.", "a. Wait.", "4. Push."],
        ),
        ('<ol type="I" reversed><li>Go.<li value="9">Stop.</ol>', ["II. Go.", "IX. Stop."]),
        ('<ol style="list-style: none"><li>Go.</ol><ol><li>1. Stop.</ol>', ["Go.", "1. Stop."]),
        (
            '<ul><li><input type="checkbox" checked> Oil it<li><input type="checkbox">Test</ul>',
            ["Done: Oil it", "To do: Test"],
        ),
        ('<ul class="inline-task-list"><li class="checked">Oil it<li>Test</ul>', ["Done: Oil it", "To do: Test"]),
        ('<ul><li><div class="checkbox checkbox-on"></div><span>Oil it</span></ul>', ["Done: Oil it"]),
        ("<table><tr><th>A<th>B<tr><td>x<td><ul><li>tea<li>rum</ul></table>", ["A: x; B: tea / rum"]),
        ("<pre><code>a = 1</code><code>b = 2</code></pre>", ["a = 1\nb = 2"]),
    ],
)
def test_lists(texts, markup, shown):
    assert texts("a.html", markup) == shown


def test_an_article_that_a_script_reveals_is_read_and_a_hidden_remark_is_not(texts):
    article = '<div style="visibility:hidden"><p>The dome was built by hand over three summers.</p></div>'
    page = f'{article}<p style="display:none">A remark.</p><p>Follow us.</p><script>show()</script>'
    assert texts("a.html", page) == ["The dome was built by hand over three summers.", "Follow us."]
