"""Time comment to code beside eager torch and SmolLM2."""

import json
import subprocess
import tempfile
from pathlib import Path

import nl2code
from nl2code.completion.buffer import Buffer
from nl2code.completion.proposals import BEAM, MARGIN
from nl2code.completion.request import Request
from nl2code.neural.model import load_model
from nl2code.neural.prompt import MAX_ACTIONS
from nl2code.neural.search import beam_search
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.code.evaluation import VALIDATION, read_lines
from nl2code_training.decoding import eager_step
from tests.server.client import Client

from .timing import NL2CODE, Run, call, heading, median, row

_ROWS = read_lines(*VALIDATION)
REQUESTS = [(r["intent"], r["context"].rstrip() + "\n") for r in _ROWS[:: len(_ROWS) // 80]][:80]


def typical(work, requests=REQUESTS):
    """The median, after one call to warm up."""
    work(*requests[0])
    return median([call(work, *request) for request in requests])


def through_server(device):
    with Client() as server:
        server.initialize(options={"device": device})

        def work(intent, context):
            server.completions(server.open("file:///a.py", f"{context}# {intent}\n"))

        return typical(work)


def through_command_line(device):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "context.py")

        def work(intent, context):
            file.write_text(context)
            command = [NL2CODE, "complete", intent, "--context", file, "--device", device]
            done = subprocess.run(command, capture_output=True)
            assert done.returncode in (0, 1), done.stderr

        return typical(work, REQUESTS[::16])


def decoding(start):
    vocabulary = load_model("code").vocabulary

    def work(intent, context):
        request = Request(intent, Buffer(context).scope(intent).variables)
        beam_search(start(vocabulary.features(request.prompt)), BEAM, MAX_ACTIONS, margin=MARGIN)

    return typical(work)


def in_torch(run):
    network = Checkpoint.load(run).network.eval()
    return decoding(lambda given: eager_step(network, given))


def smollm(python):
    command = [python, Path(__file__).with_name("smollm.py")]
    return Run(float(subprocess.check_output(command, input=json.dumps(REQUESTS[::27]), text=True)))


def completions(arguments):
    device = arguments.device
    model = load_model("code", device)
    times = {
        "Library": typical(lambda *request: nl2code.complete(*request, device=device)),
        "Server": through_server(device),
        "Command, with start-up": through_command_line(device),
    }
    ours, torch = decoding(model.start), arguments.run and in_torch(arguments.run)
    peer = arguments.smollm and smollm(arguments.smollm)
    heading(f"A completion, on {model.provider}", "Peer", "nl2code")
    for way, run in times.items():
        row(way, f"SmolLM2-1.7B-Instruct: {peer}" if peer else "", run.beside(peer))
    row("Decoding alone", f"eager torch: {torch}" if torch else "", ours.beside(torch))
