"""A coffee machine with one planted bug. See docs/tutorial-python.md."""


class CoffeeMachine:
    def __init__(self):
        self.has_credit = False
        self.is_brewing = False

    def insert_coin(self):
        if self.has_credit or self.is_brewing:
            return "coin back"
        self.has_credit = True
        return "credit"

    def select(self):
        if self.is_brewing:
            return "wait"
        if not self.has_credit:
            return "pay first"
        self._spend_credit()
        return "brewing"

    def cancel(self):
        if self.is_brewing:
            return "wait"
        if not self.has_credit:
            return "nothing"
        self._spend_credit()
        return "coin back"

    def take_cup(self):
        if not self.is_brewing:
            return "nothing"
        self.is_brewing = False
        return "coffee"

    def _spend_credit(self):
        self.has_credit = False
        self.is_brewing = True
