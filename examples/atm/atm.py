"""A small cash machine, modelled by sessions/atm.mbug. See docs/data.md."""

OPENING_BALANCE = 500
PIN = 1234


class Atm:
    """With `faulty`, a transfer with a card of a foreign bank costs a fee that is never booked."""

    def __init__(self, faulty=False):
        self.faulty = faulty
        self.card = self.bank = None
        self.wrong_pins = 0
        self.overdraft, self.limit = False, 0
        self.balance = OPENING_BALANCE
        self.journal = []
        self.is_finished = False

    def insert(self, card, bank):
        self.card, self.bank = card, bank

    def enter_pin(self, pin):
        if pin == PIN:
            return "welcome"
        self.wrong_pins += 1
        if self.wrong_pins < 3:
            return "retry"
        self.card = None
        return "card kept"

    def transact(self, operation, amount):
        if self.faulty and operation == "transfer" and self.bank == "foreign":
            self.balance -= 2
        if amount <= 0:
            return "invalid"
        change = amount if operation == "deposit" else -amount
        if -change > self.limit:
            return "over limit"
        if self.balance + change < 0 and not self.overdraft:
            return "no funds"
        self.balance += change
        self.journal.append(change)
        return "done"

    def eject(self):
        card, self.card = self.card, None
        self.is_finished = True
        return card
