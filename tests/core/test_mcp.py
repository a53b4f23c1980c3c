"""Through the official client, against a real `kbc mcp` process."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from article_bases import MIRROR, SETTINGS, SOURCES, SUBJECTS
from bases import HANDBOOK, alter, committed, make_base, read, rounds, wiki_text, write
from mcp import Client, StdioServerParameters
from scripted_author import Author
from scripted_model import ScriptedModel, honest

READING = {"search", "show", "query", "status", "lint", "jobs"}


def session(base, use, *flags):
    async def connect():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "kbc", "-C", str(base.root), "mcp", *flags], env=dict(os.environ)
        )
        async with Client(server) as client:

            async def call(tool, /, **arguments):
                result = await client.call_tool(tool, arguments)
                assert len(result.content[0].text) < 40_000
                return json.loads(result.content[0].text) | {"failed": result.is_error}

            return await use(client, call)

    return asyncio.run(connect())


def test_an_agent_reads_files_back_and_edits_under_the_same_checks(base):
    async def use(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == READING
        assert {"file_back", "edit", "add", "compile", "rebuild"} <= tools.keys()
        assert "accept" not in tools["rebuild"].input_schema["properties"]

        fact = (await call("search", text="guide camera weight"))["hits"][0]["fact"]
        assert "200 g" in (await call("show", name=fact))["quote"]
        wrong = await call(
            "file_back",
            question="Camera weight?",
            statements=[{"text": "The guide camera weighs 800 g.", "citations": [fact]}],
        )
        assert (wrong["failed"], wrong["filed"]) == (True, [])
        assert "200 g" in wrong["statements"][0]["reason"]
        right = await call(
            "file_back",
            question="Camera weight?",
            statements=[{"text": "The guide camera weighs 200 g.", "citations": [fact]}],
        )
        assert HANDBOOK in right["filed"]
        refused = await call("edit", page=HANDBOOK, old="dome", new="roof")
        assert refused["failed"]
        assert "more of the text" in refused["fix"]
        status = await call("status")
        assert (status["pages"][0]["rounds"], status["pages_omitted"] > 0) == (1, True)

    session(base, use)
    assert rounds(base)[HANDBOOK] == 1
    assert "800 g" not in wiki_text(base)


def test_no_tool_reaches_outside_the_base_or_accepts_changed_raw(base, tmp_path):
    (tmp_path / "secret.md").write_text("The code is 1234.", "utf-8")
    (base.root / "link.md").symlink_to(tmp_path / "secret.md")
    write(base, "inbox/pole.md", "The flagpole is 9 m high.")
    alter(base, "raw/handbook.md", "200 g", "250 g")

    async def use(client, call):
        for source in (
            "../secret.md",
            str(tmp_path / "secret.md"),
            "link.md",
            HANDBOOK,
            ".kbc/ledger.jsonl",
            "file:///secret.md",
        ):
            assert (await call("add", sources=[source]))["exit_code"] == 2
            assert "1234" not in str(await call("show", name=source))
        assert (await call("add", sources=["inbox/pole.md"]))["added"] == ["raw/pole.md"]
        assert (await call("compile"))["exit_code"] == (await call("rebuild"))["exit_code"] == 4

    session(base, use)
    assert "flagpole" in wiki_text(base)
    assert "250 g" not in wiki_text(base)


def test_read_only_offers_no_way_to_write(base):
    before = committed(base)

    async def use(client, call):
        assert {tool.name for tool in (await client.list_tools()).tools} == READING
        assert (await client.call_tool("rebuild", {})).is_error
        await client.call_tool("query", {"text": "Who locks the gate?", "file_back": True})

    session(base, use, "--read-only")
    assert committed(base) == before


def test_the_agent_as_the_model(tmp_path):
    base = make_base(
        tmp_path,
        {"a.md": "In 1987, the workshop built the Heron Telescope.\n\nThe dome opened in 1990."},
        'model = "agent"',
    )
    assert (base.status().jobs, "In 1987, the workshop" in wiki_text(base)) == (1, True)

    async def use(client, call):
        [job] = (await call("jobs"))["jobs"]
        assert "does not fit" in (await call("job_reply", id=job["id"], reply={"claims": 3}))["error"]
        claim = {
            "sentences": [1],
            "claim": "The workshop built the Heron Telescope in 1987.",
            "topics": [],
            "heading": "",
            "summary": True,
        }
        claims = [claim, claim | {"sentences": [2], "claim": "The dome opened in 1909."}]
        reply = {"claims": claims, "aliases": [], "title": ""}
        assert (await call("job_reply", id=job["id"], reply=reply))["waiting"] == 0
        usage = (await call("compile"))["usage"]
        assert usage["claims_accepted"] == 1
        assert [one["claim"] for one in usage["claims_rejected"]] == [claims[1]["claim"]]
        assert (await call("rebuild"))["published"]

    session(base, use)
    assert "The workshop built the Heron Telescope in 1987." in wiki_text(base)
    assert base.status().jobs == 0


def test_jobs_that_nothing_needs_any_more_are_withdrawn(tmp_path):
    base = make_base(tmp_path, {"a.md": "The dome opened in 1990.", "b.md": "The gate is green."}, 'model = "agent"')
    base.raw_remove("raw/b.md")
    assert ["dome" in job.prompt for job in base.jobs().jobs] == [True]
    (base.root / "schema/kbc.toml").write_bytes(b'model = "embedded"')
    assert "switch the wiki to embedded" in base.status().next[0]
    base.rebuild()
    assert (base.status().jobs, base.status().next) == (0, [])


def test_a_compile_uses_the_agents_reply_to_a_filed_question(tmp_path):
    base = make_base(tmp_path, {"a.md": "In 1987, the workshop built the Heron Telescope."}, 'model = "agent"')
    [page, *_] = base.query("Who built the Heron Telescope?", file_back=True).filed
    shutil.rmtree(base.root / ".kbc/local")  # as in a fresh clone
    base.compile()
    [job] = [job for job in base.jobs().jobs if job.job == "answer"]
    statement = "The workshop built the Heron Telescope in 1987."
    base.jobs(job.id, json.dumps({"statements": [{"passages": [1], "statement": statement}]}))
    base.compile()
    assert (statement in read(base, page), rounds(base)[page]) == (True, 1)
    assert not base.compile().written


def test_search_and_query_take_filters(base):
    async def use(client, call):
        hits = (await call("search", text="main mirror", author="Okafor"))["hits"]
        assert {hit["source"] for hit in hits} == {"raw/workshop.md"}
        answer = (await call("query", text="How often is the main mirror recoated?", until="2024"))["answer"]
        assert "five years" in answer and "three years" not in answer

    session(base, use)


def test_an_agent_adopts_the_users_pages_and_checks_its_edit(base, tmp_path):
    write(base, "notes/camera.md", "# Camera\n\nThe guide camera weighs 200 g.\n")
    write(base, "../outside/secret.md", "The code is 1234.")

    async def use(client, call):
        assert (await call("adopt", folder="../outside"))["failed"]
        assert (await call("adopt", folder="notes"))["adopted"] == ["notes/camera.md"]
        alter(base, "notes/camera.md", "200 g", "800 g")
        return await call("check", pages=["notes/camera.md"])

    [finding] = session(base, use)["findings"]
    assert "200 g" in finding["message"]


def test_an_unknown_argument_is_refused_before_anything_is_done(base):
    before = committed(base)

    async def use(client, call):
        refused = await call("rebuild", dryRun=True)
        assert (refused["failed"], "dryRun" in refused["error"], "dry_run" in refused["fix"]) == (True, True, True)
        assert not (await call("status", wait_for_previous=True))["failed"]

    session(base, use)
    assert committed(base) == before


def test_a_long_page_and_many_findings_come_in_parts_that_add_up(base):
    notes = "".join(f"Note {number}: 鏡は広い。 See [this](missing-{number}.md).\n\n" for number in range(900))
    write(base, HANDBOOK, f"{read(base, HANDBOOK)}\n## Notes\n\n{notes}")
    base.compile()

    async def read_on(call, tool, key, **arguments):
        parts = [await call(tool, **arguments)]
        while "next_offset" in parts[-1] and len(parts) < 4:
            parts.append(await call(tool, offset=parts[-1]["next_offset"], **arguments))
        return [part[key] for part in parts]

    async def use(client, call):
        assert (await call("show", name=HANDBOOK, offset=10**6))["failed"]
        return await read_on(call, "show", "text", name=HANDBOOK), await read_on(call, "lint", "findings")

    texts, findings = session(base, use)
    assert len(texts) > 1 and "".join(texts) == read(base, HANDBOOK)
    assert [one for part in findings for one in part] == [vars(finding) for finding in base.lint().findings[:100]]


def test_an_agent_writes_articles_from_jobs_that_come_in_parts_and_sees_its_refusals(tmp_path):
    diary = "".join(f"On day {number} the wind over the dome blew at {number} knots.\n\n" for number in range(700))
    base = make_base(tmp_path, SOURCES | {"diary.md": diary}, f'model = "agent"\n{SETTINGS}')
    calls_for_a_job, refused = [], []

    async def read_whole(call, first):
        parts, id = [first], first["jobs"][0]["id"]
        while "next_offset" in parts[-1]:
            assert "goes on" in parts[-1]["notices"][-1]
            parts.append(await call("jobs", id=id, offset=parts[-1]["next_offset"]))
        calls_for_a_job.append(len(parts))
        [job] = base.jobs(id).jobs
        assert "".join(part["jobs"][0]["prompt"] for part in parts) == job.prompt
        return job

    async def use(client, call):
        while (await call("compile"))["jobs"]:
            reply = await call("jobs", limit=3)
            while reply["jobs"]:
                job = await read_whole(call, reply)
                answer = json.dumps(author.answer_job(job))
                if job.job == "article":
                    wrong = answer.replace("48 kg", "84 kg")
                    refused.extend((await call("job_reply", id=job.id, reply=wrong))["refused"])
                reply = await call("job_reply", id=job.id, reply=answer)

    # Whatever becomes of these verdicts, the jobs come to an end.
    author = Author(SUBJECTS, judge=lambda text: False)
    session(base, use)
    assert max(calls_for_a_job) > 1
    assert refused and all("84" in claim["reason"] for claim in refused)
    assert "48 kg" in read(base, MIRROR)


def test_an_agent_keeps_a_page_of_its_own_sentences(base):
    fact = base.search("guide camera weight").hits[0].fact
    statements = [
        {"text": "The guide camera weighs 200 g.", "citations": [fact]},
        {"text": "The guide camera weighs 800 g.", "citations": [fact], "heading": "Weight"},
    ]
    kept = session(base, lambda client, call: call("write", topic="Our camera", keep=True, statements=statements))
    assert kept["text"] == read(base, kept["page"])
    assert "200 g" in kept["text"] and "800 g" not in kept["text"] and kept["held"]


def test_a_call_reports_progress_and_outlives_a_client_that_stops_waiting(tmp_path, monkeypatch):
    base = make_base(tmp_path, {"a.md": "The dome opened in 1990."}, compile=False)
    released = threading.Event()

    async def use(client, call):
        asking = asyncio.Event()

        async def on_progress(progress, total, message):
            if message.startswith("Asking the model"):
                asking.set()

        waiting = asyncio.create_task(client.call_tool("compile", {}, progress_callback=on_progress))
        await asyncio.wait_for(asking.wait(), 60)
        waiting.cancel()
        await client.list_tools()
        released.set()
        return await call("compile"), await call("compile")

    with ScriptedModel(lambda request: released.wait(60) and honest(request)) as model:
        model.use(monkeypatch)
        collected, next_call = session(base, use)
    assert (collected["compiled"], next_call["compiled"]) == (["raw/a.md"], [])


def test_a_reference_that_the_client_left_unfilled_is_no_model(base, monkeypatch):
    monkeypatch.setenv("KBC_MODEL", "${env:KBC_MODEL}")
    monkeypatch.setenv("KBC_MODEL_COMMAND", "${KBC_MODEL_COMMAND:-}")
    answer = session(base, lambda client, call: call("query", text="Who locks the gate?"))
    assert (answer["exit_code"], answer["usage"]) == (0, None)


def test_a_missing_endpoint_is_blamed_on_the_clients_entry(tmp_path):
    base = make_base(tmp_path, {"a.md": "The dome opened in 1990."}, 'model = "big"', compile=False)
    said = str(session(base, lambda client, call: call("compile")))
    assert "kbc setup" in said and "embedded" not in said


@pytest.mark.skipif(not os.environ.get("KBC_TEST_NPM"), reason="KBC_TEST_NPM names no folder with the TypeScript SDK")
def test_the_typescript_client_accepts_every_reply(base):
    write(base, "inbox/pole.md", "The flagpole is 9 m high.")
    write(base, "wiki/mine.md", "The guide camera weighs 200 g.")
    fact = base.search("guide camera weight").hits[0].fact
    statements = [{"text": "The guide camera weighs 200 g.", "citations": [fact]}]
    working = [
        ("search", {"text": "camera"}),
        ("show", {"name": fact}),
        ("show", {"name": HANDBOOK}),
        ("query", {"text": "Who locks the gate?"}),
        ("file_back", {"question": "Camera weight?", "statements": statements}),
        ("write", {"topic": "main mirror"}),
        ("write", {"topic": "The camera", "keep": True, "statements": statements}),
        ("add", {"sources": ["inbox/pole.md"]}),
        *((name, {}) for name in ("compile", "check", "status", "lint", "jobs", "rebuild", "adopt")),
    ]
    refused = [
        ("rebuild", {"dryRun": True}),
        ("edit", {"page": HANDBOOK, "old": "dome", "new": "roof"}),
        ("job_reply", {"id": "0" * 12, "reply": {}}),
    ]
    plan = {
        "command": sys.executable,
        "args": ["-m", "kbc", "-C", str(base.root), "mcp"],
        "env": {name: os.environ[name] for name in ("PYTHONPATH", "KBC_LOCAL_MODELS") if name in os.environ},
        "calls": working + refused,
    }
    done = subprocess.run(
        ["node", Path(__file__).with_name("mcp_client.cjs"), json.dumps(plan)],
        env=os.environ | {"NODE_PATH": str(Path(os.environ["KBC_TEST_NPM"], "node_modules"))},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert [reply["failed"] for reply in seen["replies"]] == [False] * len(working) + [True] * len(refused)
    assert {tool["name"] for tool in seen["tools"] if "outputSchema" in tool} == {name for name, _ in plan["calls"]}
    assert {prompt["name"] for prompt in seen["prompts"]} == {"ingest", "ask", "write"}
