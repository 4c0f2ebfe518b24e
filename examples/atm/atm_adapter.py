"""The stub that `mealybug export` writes for sessions/atm.mbug, filled in."""

from atm import OPENING_BALANCE, Atm


class Adapter:
    faulty = False

    def reset(self):
        self.atm = Atm(self.faulty)

    def do_insert_card(self, card, bank):
        self.atm.insert(card, bank)

    def do_enter_pin(self, pin):
        return self.atm.enter_pin(int(pin))

    def do_set_account(self, overdraft, limit):
        self.atm.overdraft, self.atm.limit = overdraft == "yes", int(limit)

    def do_transact(self, operation, amount):
        return self.atm.transact(operation, int(amount))

    def do_check_balance(self):
        booked = OPENING_BALANCE + sum(self.atm.journal)
        assert self.atm.balance == booked, f"the balance is {self.atm.balance}, not {booked}"

    def do_take_card(self):
        return self.atm.eject() or "none"

    def accepts(self):
        return self.atm.is_finished

    def close(self):
        pass
