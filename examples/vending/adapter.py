"""Lets Mealybug drive the coffee machine. See docs/tutorial-python.md."""

import sys

from vending import CoffeeMachine

ACTIONS = {
    "coin": CoffeeMachine.insert_coin,
    "select": CoffeeMachine.select,
    "cancel": CoffeeMachine.cancel,
    "take": CoffeeMachine.take_cup,
}

for line in sys.stdin:
    request, _, symbol = line.rstrip("\n").partition(" ")
    if request == "reset":
        machine = CoffeeMachine()
        answer = "ok"
    else:
        answer = ACTIONS[symbol](machine)
    print(answer, flush=True)
