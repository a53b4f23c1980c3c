"""TeX between dollar signs, told from prices as Pandoc tells it."""

import re

MATHS = re.compile(
    r"(?<![\w$\\])\$(?![\s$`=])(?!\d[^$\\^_=\n]*\$)(?:[^$\\`\n]|\\[^`\n]){1,1000}+(?<![\s/(-])\$(?![\w$])"
)
_ACTS_AS_MARKDOWN = re.compile(
    r"[*&]|\\[^A-Za-z]|<\S|(?<![^\W_])_|\[[\[^]|\][(\[:]|!\[|~~|==|%%|\{[{%]|(?<!\S)[#^]|://"
)


def on_a_page(formula: str) -> str:
    """`formula` has its dollar signs. What a renderer without maths would act on goes in GitHub's form, $`…`$."""
    if not _ACTS_AS_MARKDOWN.search(formula):
        return formula
    return f"$`{formula[1:-1]}`$"
