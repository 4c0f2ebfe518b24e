"""Lets `mealybug execute` drive the same adapter as the exported tests."""

import json
import re
import sys

from atm_adapter import Adapter

adapter = Adapter()
adapter.faulty = "--faulty" in sys.argv


def answer(request, rest):
    if request == "reset":
        adapter.reset()
        return "ok"
    if request == "end":
        return "accept" if adapter.accepts() else "reject"
    action, _, arguments = rest.partition(" ")
    method = getattr(adapter, "do" + re.sub("[A-Z]", r"_\g<0>", action).lower())
    try:
        result = method(*json.loads(arguments))
    except AssertionError as error:
        return f"!failed {error}"
    return json.dumps([] if result is None else [result])


for line in sys.stdin:
    request, _, rest = line.rstrip("\n").partition(" ")
    print(answer(request, rest), flush=True)
