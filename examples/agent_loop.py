"""A whole agent loop in Python, over `skillctl serve`. The model is a script, so that it runs with no key.

    python3 examples/agent_loop.py examples/skills "why is CI red?"

`skillctl` must be on the PATH, or be named by the SKILLCTL environment variable.
"""

import json
import os
import re
import subprocess
import sys

skills, prompt = sys.argv[1:]
command = [os.environ.get("SKILLCTL", "skillctl"), "--skills", skills, "serve"]
server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


def send(event, **fields):
    """Sends one request, and returns its reply."""
    print(json.dumps({"event": event, **fields}), file=server.stdin, flush=True)
    reply = json.loads(server.stdout.readline())
    if "error" in reply:
        sys.exit(reply["error"])
    return reply


def model(tools, messages):
    """Loads the first skill that the cue lists, runs the tests, and stops."""
    cued = re.search(r"^- (.+?): ", messages[1], re.MULTILINE)
    calls = [("skill", {"name": cued[1]})] if cued else []
    calls.append(("bash", {"command": "cargo test"}))
    number = len(messages) - 2
    return {"id": f"call-{number}", "tool": calls[number][0], "input": calls[number][1]} if number < len(calls) else None


def run_own_tool(call):
    """Stands for the host's own tools."""
    passing = "".join(f"test cart::case_{n} ... ok\n" for n in range(400))
    return passing + "test cart::rounding ... FAILED\n\ntest result: FAILED. 400 passed; 1 failed\n"


start = send("start", saver=True)
turn = send("prompt", text=prompt)
if "refusal" in turn:
    sys.exit(turn["refusal"])
messages = [start["system"], "\n\n".join(filter(None, [prompt, turn.get("note"), turn.get("attachment")]))]

while True:
    send("step")
    call = model(start["tools"], messages)
    if call is None:
        break
    answer = send("call", **call)
    text = answer.get("block", answer.get("output"))
    if text is None:
        output = run_own_tool(call)
        text = send("result", **call, output=output, is_error=True).get("text", output)
    messages.append(text)

server.communicate()
print("\n\n========\n\n".join(messages))
