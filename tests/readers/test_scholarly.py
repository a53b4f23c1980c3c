import json

import pytest

PAPER = r"""\documentclass{article}
\newcommand{\scope}{Kestrel\xspace}
\newcommand{\mm}[1]{#1~mm}
\title{Grinding a Mirror\thanks{Paid for by the club.}}
\author{Zo\"e Ruiz \\ Hill Club \and Bo Lind}
\begin{document}
\maketitle
\begin{abstract}
We ground a \mm{200} mirror for \scope in 1821\footnote{It took a year.} at 50\% cost~\cite{a,b}.
% It was really 300 mm.
Its focus is $f = R/2$.
\end{abstract}
\section{Method}\label{method}
\iffalse Nobody may read this. \fi
The \textbf{sagitta} is
\begin{equation}
s = \frac{r^2}{2R}. \label{sag}
\end{equation}
\begin{enumerate}
\item Wet the \emph{grit}.
\item Push ``slowly''.
\end{enumerate}
\begin{tabular}{lr}
\toprule Grit & Hours \\ \midrule
80 & 4 \\
120 & \SI{2}{h} \\ \bottomrule
\end{tabular}
\begin{verbatim}
grind --to 100%
\end{verbatim}
\begin{thebibliography}{9}
\bibitem{a} Old Book.
\end{thebibliography}
\end{document}
Scraps.
"""


def test_latex(read):
    document = read("a.tex", PAPER)
    assert (document.title, document.author) == ("Grinding a Mirror", "Zoë Ruiz, Bo Lind")
    assert [(s.text, s.place, s.section) for s in document.sentences if s.is_content] == [
        ("We ground a 200 mm mirror for Kestrel in 1821 at 50% cost.", ":9", ("Abstract",)),
        ("Its focus is $f = R/2$.", ":11", ("Abstract",)),
        ("It took a year.", ":9", ("Abstract",)),
        ("The sagitta is $s = \\frac{r^2}{2R}$.", ":15", ("Method",)),
        ("1. Wet the grit.", ":20", ("Method",)),
        ("2. Push “slowly”.", ":21", ("Method",)),
        ("Grit: 80; Hours: 4", ":25", ("Method",)),
        ("Grit: 120; Hours: 2 h", ":26", ("Method",)),
        ("grind --to 100%", ":28", ("Method",)),
    ]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"It is 5\,mm\textsuperscript{2} by \S 3 and \LaTeX\ too.", "It is 5 mm² by § 3 and LaTeX too."),
        (r"A caf\'e in K{\"o}ln on the Stra\ss e.", "A café in Köln on the Straße."),
        (r"It is {\bf very} \unknown{odd} and \sout{cheap}.", "It is very odd and (struck out: cheap)."),
        (r"See \href{http://a.test/a%20b}{the site} or \verb|a%b|.", "See the site or `a%b`."),
        (r"It is so (see \cite{a}). \vskip 1em", "It is so."),
        (r"With \ours{} it works.", "With \\ours it works."),
        (r"It cost \$5 \& more \ldots{} or less.", "It cost $5 & more … or less."),
        ("\\def\\a{\\a\\a}It ends.", "It ends."),
    ],
)
def test_latex_in_a_line(texts, source, shown):
    assert texts("a.tex", source) == [shown]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.tex", "See it. \\includegraphics[width=5cm]{img/dome.png}"),
        ("a.org", "See it.\n\n[[file:img/dome.png]]"),
        ("a.html", '<p>See it.<img src="img/dome.png"><img src="i.png" width="16"><img src="http://a.test/b.png">'),
    ],
)
def test_local_pictures_are_listed(read, name, source):
    document = read(name, source)
    assert ([s.text for s in document.sentences], document.images) == (["See it."], [("img/dome.png", "")])


def test_latex_says_which_files_it_includes(read):
    assert "intro" in read("a.tex", r"\input{intro} The end.").warnings[0]


NOTES = """#+TITLE: Dome notes
#+TODO: WAIT | DONE
# The code is 1234.
* Motor :gear:
:PROPERTIES:
:ID: 77
:END:
It is a *slow* /and _old_/ [[https://a.test][worm drive]][fn:1] on /dev/tty with =a*b*c=
and costs +$9+ $5.
1. Oil it.
2. [X] Test it.
- belt :: the part that slips
| Part | Mass |
|------+------|
| Gear | 2 kg |
#+begin_src sh
turn 90
#+end_src
#+begin_comment
Not this.
#+end_comment
** WAIT [#A] Order a belt
DEADLINE: <2024-03-04 Mon>
* Diary :noexport:
** Monday
Private.
* COMMENT Draft
Private too.
* Roof
The rise is \\(h_1 + *x*\\).
"""


def test_org(read):
    document = read("a.org", NOTES)
    assert document.title == "Dome notes"
    assert [(s.text, s.section) for s in document.sentences] == [
        ("It is a slow and old worm drive on /dev/tty with `a*b*c` and costs (struck out: $9) $5.", ("Motor",)),
        ("1. Oil it.", ("Motor",)),
        ("2. Done: Test it.", ("Motor",)),
        ("belt: the part that slips", ("Motor",)),
        ("Part: Gear; Mass: 2 kg", ("Motor",)),
        ("turn 90", ("Motor",)),
        ("Deadline: 2024-03-04 Mon", ("Motor", "Wait: Order a belt")),
        ("The rise is $h_1 + *x*$.", ("Roof",)),
    ]
    assert all(NOTES[s.start :].startswith(s.quote) for s in document.sentences)


def test_a_notebook_gives_prose_code_and_results(read):
    table = "<table><thead><tr><th></th><th>seeing</th></tr></thead><tr><th>May</th><td>1.5</td></tr></table>"
    outputs = [
        {"output_type": "stream", "name": "stdout", "text": ["10%\r", "mean 1.5\n"]},
        {"output_type": "stream", "name": "stderr", "text": "A warning"},
        {"output_type": "error", "traceback": ["Boom"]},
        {"output_type": "display_data", "data": {"image/png": "iVBOR", "text/plain": "<Figure>"}},
        {"output_type": "execute_result", "data": {"text/html": table, "text/plain": "May 1.5"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Seeing\n", "We logged it.\n", "## By *month*"]},
        {"cell_type": "code", "source": "# the mean\nmean()", "outputs": outputs},
        {"cell_type": "code", "source": "secret()", "metadata": {"tags": ["remove-cell"]}},
    ]
    document = read("a.ipynb", json.dumps({"cells": cells}))
    assert document.title == "Seeing"
    assert [(s.text, s.place, s.section) for s in document.sentences] == [
        ("We logged it.", " cell 1", ()),
        ("# the mean\nmean()", " cell 2", ("By month",)),
        ("mean 1.5", " cell 2 output", ("By month",)),
        ("May; seeing: 1.5", " cell 2 output", ("By month",)),
    ]


def test_a_canvas_gives_its_cards_and_labelled_arrows(read):
    nodes = [
        {"id": "b", "type": "text", "text": "The dome turns.", "x": 0, "y": 500},
        {"id": "a", "type": "text", "text": "The **motor** runs.", "x": 10, "y": 10},
        {"id": "g", "type": "group", "label": "Drive", "x": 0, "y": 0, "width": 100, "height": 100},
    ]
    edges = [{"fromNode": "a", "toNode": "b", "label": "so"}]
    document = read("a.canvas", json.dumps({"nodes": nodes, "edges": edges}))
    assert [(s.text, s.section) for s in document.sentences] == [
        ("The motor runs.", ("Drive",)),
        ("The dome turns.", ()),
        ("From: The motor runs.; Arrow: so; To: The dome turns.", ()),
    ]


def test_restructuredtext_keeps_numbers_and_maths(texts):
    source = "Steps:\n\n#. Wet it.\n#. Push :math:`r^2` times.\n\n   a) Rest.\n\n#. Dry it.\n\n.. math:: s = 1\n"
    assert texts("a.rst", source) == [
        "Steps:",
        "1. Wet it.",
        "2. Push $r^2$ times.",
        "a) Rest.",
        "3. Dry it.",
        "$s = 1$",
    ]
