import json

import pytest

from kbc.readers import ReadOptions, read_document


def said(document):
    return [(s.speaker, s.text) for s in document.sentences if s.is_content]


def lines(*entries):
    return "".join(json.dumps(entry) + "\n" for entry in entries)


def node(parent, role, text, kind="text", **more):
    content = {"content_type": kind, "parts": [text]}
    return {"parent": parent, "message": {"author": {"role": role}, "content": content, "create_time": 1.7e9, **more}}


CHATGPT = {
    "title": "Dew",
    "current_node": "f",
    "mapping": {
        "s": node(None, "system", "You are helpful."),
        "a": node("s", "user", "Hi! My lens fogs up. How warm should the heater be?"),
        "x": node("a", "assistant", "Heat it by 30 degrees."),
        "b": node("a", "assistant", "They may mean a hair dryer.", kind="thoughts"),
        "c": node("b", "assistant", "search('dew')", recipient="web"),
        "d": node("c", "tool", "Result 1: buy now."),
        "e": node("d", "assistant", "Let me look that up.", channel="commentary"),
        "f": node("e", "assistant", "Sure!\n\n## Heat\n\nKeep it **2 degrees** above the air.\ue200cite\ue202t0\ue201"),
    },
}


@pytest.mark.parametrize("wrap", [lambda chat: chat, lambda chat: [chat], lambda chat: {"conversations": [chat]}])
def test_chatgpt_gives_the_kept_branch_under_the_question(read, wrap):
    document = read("any.json", json.dumps(wrap(CHATGPT)))
    assert said(document) == [("User", "My lens fogs up."), ("ChatGPT", "Keep it 2 degrees above the air.")]
    reply = document.sentences[-1]
    assert (reply.section, reply.place) == (("How warm should the heater be?", "Heat"), " message 2")
    assert (document.title, document.date, reply.marked) == ("Dew", "2023-11-14", ("2 degrees",))


def test_each_chat_of_an_export_is_a_section_even_beside_an_empty_one(read):
    document = read("a.json", json.dumps([{"title": "Empty", "mapping": {}}, CHATGPT]))
    assert (document.sentences[-1].section[0], document.sentences[-1].place) == ("Dew", " chat 2, message 2")


def test_claude_leaves_out_thinking_tools_and_a_retried_reply(read):
    parts = [{"type": "thinking", "thinking": "Hm."}, {"type": "tool_use"}, {"type": "text", "text": "Use pitch."}]
    turns = [
        {"uuid": "1", "parent_message_uuid": "0", "sender": "human", "text": "Name a polish."},
        {"uuid": "2", "parent_message_uuid": "1", "sender": "assistant", "text": "Use sand."},
        {"uuid": "3", "parent_message_uuid": "1", "sender": "assistant", "text": "Hm. Use pitch.", "content": parts},
    ]
    document = read("a.json", json.dumps([{"name": "Polish", "chat_messages": turns}]))
    assert said(document) == [("User", "Name a polish."), ("Claude", "Use pitch.")]


@pytest.mark.parametrize(
    "save", [json.dumps, lambda turns: json.dumps({"messages": turns}), lambda turns: lines(*turns)]
)
def test_messages_with_roles(read, save):
    turns = [("system", "Be brief."), ("user", "Name a star."), ("assistant", "<think>Sirius?</think>Vega is one.")]
    document = read("a.json", save([{"role": role, "content": content} for role, content in turns]))
    assert said(document) == [("User", "Name a star."), ("Assistant", "Vega is one.")]


def test_records_that_only_have_a_role_stay_records(texts):
    staff = [{"name": "Ana", "role": "user"}, {"name": "Bo", "role": "assistant"}]
    assert texts("a.json", json.dumps(staff)) == ["name: Ana; role: user", "name: Bo; role: assistant"]


def turn(uuid, parent, role, content, reply="", **more):
    message = {"role": role, "content": content, "id": reply or uuid}
    return {"uuid": uuid, "parentUuid": parent, "type": role, "message": message, **more}


def test_a_claude_code_log_loses_tools_reminders_and_what_was_rewound(read):
    log = lines(
        {"type": "summary", "summary": "Dome motor"},
        turn("1", None, "user", "Fix the motor.<system-reminder>Be careful.</system-reminder>"),
        turn("2", "1", "assistant", [{"type": "text", "text": "The belt slips."}, {"type": "tool_use"}]),
        turn("3", "2", "user", [{"type": "tool_result", "content": "exit 0"}]),
        turn("s", None, "assistant", "A subagent looked around.", isSidechain=True),
        turn("4", "3", "user", "Glue it."),
        turn("5", "4", "assistant", "It is glued."),
        turn("6", "3", "user", "Replace it."),
        turn("7", None, "user", "Summary of the above.", isCompactSummary=True, logicalParentUuid="6"),
        turn("8", "7", "assistant", "The belt is new."),
    )
    document = read("a.jsonl", log + '{"type": "assis')
    assert [text for _, text in said(document)] == [
        "Fix the motor.",
        "The belt slips.",
        "Replace it.",
        "The belt is new.",
    ]
    assert (document.title, document.sentences[-1].place, document.sentences[-1].speaker) == (
        "Dome motor",
        ":10",
        "Claude",
    )
    assert "line, 11, breaks off" in document.warnings[0]


def test_a_log_that_was_saved_as_one_list_is_still_a_conversation(read):
    log = [turn("1", None, "user", "Fix it."), turn("2", "1", "assistant", [{"type": "thinking", "thinking": "Hm."}])]
    assert said(read("a.json", json.dumps(log))) == [("User", "Fix it.")]
    assert "no message" in read("a.json", json.dumps(log[1:])).warnings[0]


def test_a_codex_log_says_each_message_once(read):
    def item(role, text):
        content = [{"type": "input_text", "text": text}]
        return {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}

    log = lines(
        {"type": "session_meta", "payload": {"instructions": "You are an agent."}},
        item("developer", "Ask before deleting."),
        item("user", "<environment_context><cwd>/srv</cwd></environment_context>"),
        item("user", "Time the shutter."),
        {"type": "event_msg", "payload": {"type": "user_message", "message": "Time the shutter."}},
        {"type": "response_item", "payload": {"type": "reasoning", "summary": [{"text": "Thinking."}]}},
        {"type": "response_item", "payload": {"type": "function_call_output", "output": "40"}},
        item("assistant", "It opens in 40 seconds."),
    )
    assert said(read("a.jsonl", log)) == [("User", "Time the shutter."), ("Codex", "It opens in 40 seconds.")]


SLACK = json.dumps(
    [
        {
            "type": "message",
            "subtype": "channel_join",
            "user": "U0002",
            "text": "<@U0002> joined",
            "ts": "1700000000.1",
        },
        {
            "type": "message",
            "user": "U0001",
            "text": "<@U0002> has the *key* &amp; <http://a.test|map> :tada:",
            "ts": "1",
        },
    ]
).encode()


def test_slack_takes_its_names_from_the_exports_list_of_users(tmp_path, texts):
    users = [{"id": "U0001", "name": "ana", "real_name": "Ana Ruiz"}, {"id": "U0002", "name": "bo", "profile": {}}]
    users[0]["profile"] = {"email": "ana@a.test", "title": "Chair"}
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/users.json").write_text(json.dumps(users), "utf-8")
    document = read_document("raw/dome/2023-11-14.json", SLACK, ReadOptions(root=tmp_path))
    assert (document.title, said(document)) == ("#dome, 2023-11-14", [("Ana Ruiz", "bo has the key & map")])
    assert texts("users.json", json.dumps(users)) == ["Member: Ana Ruiz; Title: Chair", "Member: bo"]


def test_slack_without_its_list_of_users_says_so(read):
    assert "users.json" in read("a.json", SLACK).warnings[0]


TELEGRAM = {
    "name": "Club",
    "messages": [
        {"type": "service", "date": "2024-03-04T10:00:00", "action": "invite_members", "text": ""},
        {"type": "message", "date": "2024-03-04T10:00:00", "from": "Ana", "text": ["We meet at ", {"text": "nine."}]},
        {"type": "message", "date": "2024-03-25T10:00:00", "from": "Bo", "text": "ok\nBring tea"},
    ],
}
TELEGRAM_PAGE = """<div class="history"><div class="message service"><div class="body details">4 March</div></div>
<div class="message default"><div class="date" title="04.03.2024 10:00:00">10:00</div><div class="from_name">Ana</div>
<div class="text">We meet at <b>nine.</b></div></div>
<div class="message default"><div class="date" title="25.03.2024 10:00:00"></div><div class="from_name">Bo</div>
<div class="text">ok</div></div><div class="message default joined"><div class="date" title="25.03.2024 10:01:00"></div>
<div class="text">Bring tea</div></div></div>"""
DISCORD = {
    "messages": [
        {"type": kind, "timestamp": day, "content": text, "author": {"id": "1", "name": "x", "nickname": name}}
        for kind, day, name, text in [
            ("GuildMemberJoin", "2024-03-04T09:00", "Bo", "Joined the server."),
            ("Default", "2024-03-04T10:00", "Ana", "We meet at **nine.**"),
            ("Reply", "2024-03-25T10:00", "Bo", "Bring tea <:cup:12>"),
        ]
    ]
}
ANDROID = """3/4/24, 9:00\u202fAM - Messages and calls are end-to-end encrypted.
3/4/24, 10:00\u202fAM - Ana: We meet at nine. <This message was edited>
3/4/24, 10:01\u202fAM - Ana: <Media omitted>
3/25/24, 10:00\u202fAM - Bo: ok
Bring tea
"""
IPHONE = """[04.03.24, 09:00:00] Club: \u200eMessages and calls are end-to-end encrypted.
[04.03.24, 10:00:00] ~\u202fAna: We meet at nine.
\u200e[04.03.24, 10:01:00] Bo: \u200eimage omitted
[25.03.24, 10:00:00] Bo: Bring tea
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(TELEGRAM)),
        ("a.html", TELEGRAM_PAGE),
        ("b.json", json.dumps(DISCORD)),
        ("a.txt", ANDROID),
        ("b.txt", IPHONE),
        ("c.txt", ANDROID.replace(" ", "\xa0").replace("\n", "  \r\n")),
    ],
)
def test_messengers_give_who_said_what_on_which_day(read, name, content):
    stated = [(s.section, s.speaker, s.text) for s in read(name, content).sentences if s.is_content]
    assert stated == [(("2024-03-04",), "Ana", "We meet at nine."), (("2024-03-25",), "Bo", "Bring tea")]


def test_a_whatsapp_date_that_reads_two_ways_stays_as_written(read):
    assert read("a.txt", "3/4/24, 10:00 - Ana: We meet at nine.\n").date == "3/4/24"


def test_a_programs_log_is_no_chat(read):
    assert "10:00" in read("a.txt", "[2024-03-04 10:00:00] ERROR: the disk is full\n").sentences[0].quote


REPLY = """From: =?utf-8?q?Zo=C3=AB_Ruiz?= <zoe@a.test>
Subject: Re: The key
Date: Mon, 4 Mar 2024 23:30:00 -0800
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

Hi Bo,

The key is at the caf=E9 until
Friday.

Best regards,
Zo=EB

On Sun, 3 Mar 2024, Bo <bo@a.test> wrote:
> I lost the key.
"""


@pytest.mark.parametrize("line_end", ["\n", "  \r\n"])
def test_an_email_states_what_its_sender_wrote_and_keeps_the_rest_searchable(read, line_end):
    document = read("a.eml", REPLY.replace("\n", line_end).replace("\n  \r\n", "\n\r\n"))
    assert (document.title, document.author, document.date) == ("Re: The key", "Zoë Ruiz", "2024-03-04")
    assert said(document) == [("Zoë Ruiz", "The key is at the café until Friday.")]
    assert ("", "I lost the key.") in [(s.speaker, s.text) for s in document.sentences]


def test_a_forwarded_message_keeps_its_own_author(read):
    body = (
        "See this.\n\n---------- Forwarded message ---------\nFrom: Bo Lind <bo@a.test>\nDate: x\n\nThe roof leaks.\n"
    )
    document = read("a.eml", f"From: ana@a.test\nSubject: Fwd: Roof\n\n{body}")
    assert said(document) == [("ana@a.test", "See this."), ("Bo Lind", "The roof leaks.")]


def test_a_mailbox_with_html_and_an_attachment(read):
    from email.message import EmailMessage

    message = EmailMessage()
    message["From"], message["Subject"] = "Bo <bo@a.test>", "Dues"
    message.set_content('<p>Dues are $5.</p><div class="gmail_quote"><p>Are they $9?</p></div>', subtype="html")
    message.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="bill.pdf")
    separator = "From x@a.test Mon Mar  4 10:00:00 2024\n"
    document = read("a.mbox", f"{separator}{REPLY}\n{separator}{message}")
    assert said(document)[1:] == [("Bo", "Dues are $5.")]
    assert [(s.section, s.place) for s in document.sentences if s.is_content] == [
        (("The key", "2024-03-04"), " message 1"),
        (("Dues",), " message 2"),
    ]
    assert "bill.pdf" in document.warnings[0]
