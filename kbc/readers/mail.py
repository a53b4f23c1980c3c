"""E-mail, as one message or a mailbox. What a message only quotes, and its signature, stay off the pages."""

import re
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from email.utils import parseaddr, parsedate_to_datetime
from itertools import groupby

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers import plain
from kbc.readers.builder import Builder, Place
from kbc.readers.decoding import decode
from kbc.readers.html.blocks import BlockReader, Element, parse_html
from kbc.readers.nested import add_sentences

_NEXT_MESSAGE = re.compile(rb"(?m)^From \S+ .*\d\d:\d\d.*\r?\n(?=[\w-]+:)")
_REPLY_PREFIX = re.compile(r"(?i)^(?:(?:re|aw|sv|antw)\s*:\s*)+")
_FORWARD_PREFIX = re.compile(r"(?i)(?:fwd?|wg|tr|rv)\s*:")
_EARLIER = re.compile(
    r"(?im)^(?:-{2,} ?(?:original|forwarded) message ?-{2,}|begin forwarded message:|_{10,})\s*\n(?=\*?\w+:)"
    r"|^(?=\*?(?:from|von|de):.+\n\*?(?:sent|date|gesendet|envoyé|enviado):)"
)
_ATTRIBUTION = re.compile(r"(?m)^(?:(?:On|Am|Le|El) .*\d.*\n)?.*(?:\d|@|wrote).*:[ \t]*\n\s*(?=^>)")
_SIGNATURE = re.compile(r"(?m)^-- ?$|^Sent from my \w+.{0,20}$")
_COURTESY = re.compile(
    r"(?i)\A\s*(?:hi|hello|hey|dear|good \w+)\b[^.!?\n]{0,30}[,:!]?[ \t]*\n"
    r"|^(?:(?:best|kind|warm) \w+|best|regards|cheers|(?:many )?thanks|thank you|sincerely|yours \w+)[,!]?[ \t]*"
    r"(?:\n+(?!P\.?S)[^\n]{1,40}(?<![.!?])){0,5}\s*\Z",
    re.MULTILINE,
)
_QUOTING_CLASSES = {"gmail_quote", "gmail_signature", "yahoo_quoted", "moz-cite-prefix", "moz-signature"}


def read(name: str, data: bytes) -> Document:
    if b"\0" in data[:100]:
        data = decode(name, data).text.encode()
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    pieces = _NEXT_MESSAGE.split(data)[1:] if _NEXT_MESSAGE.match(data) else [data]
    builder = Builder(name)
    attached: list[str] = []
    for number, piece in enumerate(pieces, 1):
        unescaped = piece if piece is data else re.sub(rb"(?m)^>(?=>*From )", b"", piece)
        message = message_from_bytes(unescaped, policy=policy.default)
        if not any(header in message for header in ("from", "subject", "date")):
            raise SourceError(
                f"{name} is not e-mail: it has no From, Subject or Date.", "Give it its proper extension."
            )
        place = (f" message {number}", "")
        if len(pieces) > 1:
            builder.heading(1, _REPLY_PREFIX.sub("", _subject(message)) or "No subject", place, keep=False)
            builder.heading(2, _day(message), place, keep=False)
        else:
            builder.metadata.fill({"title": _subject(message), "author": _sender(message), "date": _day(message)})
        attached += _add_message(builder, message, place)
    if attached:
        listed = ", ".join(list(dict.fromkeys(attached))[:5]) + (", …" if len(set(attached)) > 5 else "")
        builder.warnings.append(f"Its attachments were not read ({listed}). Save them and add them as files.")
    builder.warnings = list(dict.fromkeys(builder.warnings))
    return builder.finish(titled=False)


def _subject(message: EmailMessage) -> str:
    return str(message.get("subject", ""))


def _sender(message: EmailMessage) -> str:
    return _person(str(message.get("from", "")))


def _person(written: str) -> str:
    shown = re.fullmatch(r'\s*"?([^<>"]*[^<>"\s])"?\s*[<\[].*', written)
    return shown[1] if shown else parseaddr(written)[1] if "@" in written else written.strip()


def _day(message: EmailMessage) -> str:
    try:
        return parsedate_to_datetime(str(message.get("date", ""))).date().isoformat()
    except ValueError:
        return ""


def _add_message(builder: Builder, message: EmailMessage, place: Place) -> list[str]:
    """Returns the names of its attachments."""
    builder.speaker = _sender(message)
    is_forward = bool(_FORWARD_PREFIX.match(_subject(message)))
    body = message.get_body(("plain", "html"))
    if body is not None and not (text := _text(builder, body)).strip() and (body := message.get_body(("html",))):
        text = _text(builder, body)
    if body is not None and body.get_content_subtype() == "html":
        _add_html(builder, text, place, is_forward)
    elif body is not None:
        _add_text(builder, text, place, is_forward)
    elif "encrypted" in message.get_content_type() or "pkcs7-mime" in message.get_content_type():
        builder.warnings.append(f"The encrypted{place[0]} was not read.")
    return _add_enclosures(builder, message, place)


def _add_enclosures(builder: Builder, part: MIMEPart, place: Place) -> list[str]:
    names = []
    for inner in part.iter_parts() if part.get_content_maintype() == "multipart" else ():
        if inner.get_content_type() == "message/rfc822":
            names += _add_message(builder, inner.get_content(), place)
        elif inner.is_attachment() or (inner.get_filename() and inner.get_content_maintype() != "image"):
            names.append(inner.get_filename() or inner.get_content_type())
        else:
            names += _add_enclosures(builder, inner, place)
    return names


def _text(builder: Builder, part: MIMEPart) -> str:
    if coding := part.get("content-transfer-encoding"):
        # With a space after its name, the library would leave the body encoded.
        part.replace_header("content-transfer-encoding", str(coding).strip())
    payload, charset = part.get_payload(decode=True), part.get_content_charset() or ""
    text, warnings = decode(builder.name, payload if isinstance(payload, bytes) else b"", charset)
    builder.warnings += warnings
    if str(part.get_param("format", "")).lower() == "flowed":
        text = re.sub(r"(?m)^ ", "", text)
        text = re.sub(r"(?<!\n--) \n(?![>\n])", "" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text


def _add_text(builder: Builder, text: str, place: Place, is_forward: bool) -> None:
    own, *earlier = _EARLIER.split(text)
    _add_lines(builder, own, place, is_forward)
    for piece in filter(str.strip, earlier):
        headers, _, body = piece.partition("\n\n")
        sender = re.search(r"(?im)^\*?(?:from|von|de):\*? *(.+)", headers)
        builder.speaker = _person(sender[1]) if sender else ""
        # A forwarded message is what its sender wants read. One below a reply is only there for reference.
        builder.is_content = is_forward
        _add_lines(builder, body if sender else piece, place, is_forward)
    builder.is_content = True


def _add_lines(builder: Builder, text: str, place: Place, is_forward: bool) -> None:
    speaker, is_content = builder.speaker, builder.is_content
    for quoted, lines in groupby(_ATTRIBUTION.sub("", text).split("\n"), lambda line: line.startswith(">")):
        run = "\n".join(re.sub(r"^[> ]+", "", line) if quoted else line for line in lines)
        builder.speaker = "" if quoted else speaker
        written, *signature = _SIGNATURE.split(run, maxsplit=1)
        closing = [found[0] for found in _COURTESY.finditer(written)]
        builder.is_content = is_content and (is_forward or not quoted)
        _add_plain(builder, _COURTESY.sub("", written), place)
        builder.is_content = False
        _add_plain(builder, "\n\n".join(closing + signature), place)
    builder.speaker, builder.is_content = speaker, is_content


def _add_plain(builder: Builder, text: str, place: Place) -> None:
    if text.strip():
        titled = f"---\ntitle: ⁂\n---\n\n{text}".encode("utf-8", "replace")
        add_sentences(builder, plain.read(builder.name, titled).sentences, place, level=3)
        builder.close_sections(3)


def _add_html(builder: Builder, text: str, place: Place, is_forward: bool) -> None:
    root = parse_html(builder.name, text)
    if root is None:
        return
    quoted = [] if is_forward else _take_quoted(root)
    speaker = builder.speaker
    for element in (root, *quoted):
        inner = Builder(builder.name)
        BlockReader(inner, lambda _: place).read(element)
        add_sentences(builder, inner.finish(titled=False).sentences, place, level=3)
        builder.close_sections(3)
        builder.speaker, builder.is_content = "", False
    builder.speaker, builder.is_content = speaker, True


def _take_quoted(root: Element) -> list[Element]:
    """Moves the earlier messages and the signature out of the tree."""
    taken: list[Element] = []
    for element in list(root.iter("div", "blockquote")):
        if element.get("id") == "divRplyFwdMsg":  # Outlook's header, with the earlier message after it
            taken += [element, *(sibling for sibling in element.itersiblings() if isinstance(sibling.tag, str))]
        elif element.get("type") == "cite" or _QUOTING_CLASSES.intersection((element.get("class") or "").split()):
            taken.append(element)
    for at, element in enumerate(taken):
        stand_in = root.makeelement("br")
        stand_in.tail, element.tail = element.tail, None
        if (parent := element.getparent()) is not None and element not in taken[:at]:
            parent.replace(element, stand_in)
    return list(dict.fromkeys(taken))
