"""LaTeX's running text as a person reads it, with its mathematics left as mathematics."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from kbc.readers.reading import STRUCK_CLOSE, STRUCK_OPEN, raised

Node = Any
"""One of pylatexenc's nodes."""

CITATIONS = "cite citep citet citealp citeauthor citeyear parencite textcite autocite footcite"
REFERENCES = "ref eqref pageref autoref cref Cref"
_UNSEEN = (
    "label index todo thanks vspace hspace includegraphics bibliography bibliographystyle addbibresource usepackage "
    "documentclass pagestyle thispagestyle color nocite graphicspath hypersetup marginpar note cline cmidrule rowcolor "
    "cellcolor affiliation institute email address inst orcid title author date input include subfile pagenumbering "
    "newcommand renewcommand providecommand newenvironment setlength setcounter addtocounter newtheorem definecolor "
    "maketitle today phantom usetheme"
)
_SIGNATURES = {
    "*[[{": CITATIONS,
    "*[{": f"{REFERENCES} {_UNSEEN} part chapter section subsection subsubsection paragraph subparagraph caption",
    "[{": "footnote bibitem frametitle sout si unit num",
    "[{{": "href textcolor colorbox SI qty newtheorem",
    "{{": "setlength setcounter addtocounter texorpdfstring",
    "{{{": "multicolumn definecolor resizebox",
    "{[{{": "multirow",
    "*{[[{": "newcommand renewcommand providecommand",
    "*{[[{{": "newenvironment",
    "{": "kbclisting textsuperscript textsubscript enquote url textsf textmd textup",
}
_ENVIRONMENTS = {"tabular": "[{", "tabularx": "{{", "longtable": "[{", "thebibliography": "{", "minipage": "[{"}
_ENVIRONMENTS |= dict.fromkeys(("itemize", "enumerate", "description", "figure", "table", "figure*", "table*"), "[")
_ENVIRONMENTS |= {"frame": "[", "multicols": "{", "wrapfigure": "[{{", "subfigure": "[{", "column": "[{"}
_FORMS = {"texttt": "`{}`", "sout": f"{STRUCK_OPEN}{{}}{STRUCK_CLOSE}", "enquote": "“{}”"}
_LAST_ARGUMENT = "href textcolor colorbox multicolumn multirow resizebox"
_SYMBOLS = {"\\": " ", ",": " ", "S": "§", "P": "¶", "LaTeX": "LaTeX", "TeX": "TeX", "pounds": "£", "newline": " "}
_LAYOUT = re.compile(
    r"\W|\w*(?:size|series|shape|family|skip|rule|break|page|indent|fill?|matter|width|style|space|head|foot)"
    r"|bf|it|em|rm|sc|sf|tt|tiny|small|large|Large|LARGE|huge|Huge|centering|ragged\w+|hline|appendix|pause|relax|fi"
    r"|if\w+|else|newblock|protect|tableofcontents|listof\w+|printbibliography|sloppy|makeat\w+|(?:one|two)column|and"
)
_SPECIALS = {"~": " ", "``": "“", "''": "”", "--": "–", "---": "—", "&": " "}


def parse(source: str) -> list[Node]:
    nodes: list[Node] = latexwalker.LatexWalker(source, _context(), tolerant_parsing=True).get_latex_nodes()[0]
    return nodes


def arguments(node: Node) -> list[Node]:
    """Those in braces."""
    found = node.nodeargd.argnlist if node.nodeargd else []
    return [one for one in found if one is not None and getattr(one, "delimiters", ("",))[0] == "{"]


def option(node: Node) -> Node:
    found = node.nodeargd.argnlist if node.nodeargd else []
    return next((one for one in found if one is not None and getattr(one, "delimiters", ("",))[0] == "["), None)


def macro_name(node: Node) -> str:
    return getattr(node, "macroname", "")


def text_of(nodes: Iterable[Node]) -> str:
    return "".join(_text(node) for node in nodes if node is not None)


def _text(node: Node) -> str:
    if isinstance(node, latexwalker.LatexCharsNode):
        return str(node.chars)
    if isinstance(node, latexwalker.LatexMathNode):
        return f"${' '.join(''.join(inner.latex_verbatim() for inner in node.nodelist).split())}$"
    if isinstance(node, latexwalker.LatexSpecialsNode):
        return _SPECIALS.get(node.specials_chars, str(node.specials_chars))
    if isinstance(node, latexwalker.LatexMacroNode):
        return _macro(node)
    return text_of(getattr(node, "nodelist", ()))


def _macro(node: Node) -> str:
    name, given = node.macroname, arguments(node)
    if name in _UNSEEN.split() or name == "footnote":
        return ""
    if name in f"{CITATIONS} {REFERENCES}".split():
        # As a subject, as in "\citet{x} shows", it has to leave something behind.
        return f"[{text_of(given)}]" if name in ("citet", "textcite", "citeauthor", *REFERENCES.split()) else "\0"
    if name == "verb":
        return f"`{node.nodeargd.verbatim_text}`"
    if name in ("SI", "qty", "si", "unit", "num", "url"):
        return " ".join(re.sub(r"\\per\b\\?", "/", one.latex_verbatim()[1:-1]).replace("\\", "") for one in given)
    if name in _FORMS or name == "textsuperscript":
        return _FORMS[name].format(text_of(given)) if name in _FORMS else raised(text_of(given))
    if name in _LAST_ARGUMENT.split() or name == "texorpdfstring":
        return text_of(given[:1] if name == "texorpdfstring" else given[-1:])
    if given and len(name) > 1:
        return text_of(given)
    shown = _symbol(node)
    # TeX swallows the space after a word's command, which matters for a letter such as the ß in "Stra\\ss e".
    return shown + (" " if node.macro_post_space and not (len(shown) == 1 and shown.isalpha()) else "")


def _symbol(node: Node) -> str:
    name = node.macroname
    if name in _SYMBOLS:
        return _SYMBOLS[name]
    if _converter().latex_context.get_macro_spec(name):
        return str(_converter().node_to_text(node))
    # A command from another file may well be the subject of its sentence, unless it only styles what follows.
    styles_next = re.match(r"\*?(?:\[|\{[^}])", node.parsing_state.s[node.pos + node.len :][:3])
    return "" if styles_next or _LAYOUT.fullmatch(name) else f"\\{name}"


@cache
def _converter() -> Any:
    return latex2text.LatexNodes2Text()


@cache
def _context() -> Any:
    context = latexwalker.get_default_latex_context_db()
    signatures = {name: signature for signature, names in _SIGNATURES.items() for name in names.split()}
    context.add_context_category(
        "kbc",
        macros=[
            macrospec.MacroSpec(name, signatures[name]) for name in signatures if name not in ("maketitle", "today")
        ],
        environments=[macrospec.EnvironmentSpec(name, signature) for name, signature in _ENVIRONMENTS.items()],
        prepend=True,
    )
    return context
