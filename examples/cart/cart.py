"""A shopping cart with a fault, for trying Patchjury on."""

from dataclasses import dataclass, field


@dataclass
class Line:
    name: str
    unit_price: int
    quantity: int


def parse(row: str) -> Line:
    name, price, quantity = row.split(",")
    return Line(name.strip(), int(price), int(quantity))


@dataclass
class Cart:
    lines: list[Line] = field(default_factory=list)
    voucher: int = 0

    def add(self, row: str) -> None:
        self.lines.append(parse(row))

    def total(self) -> int:
        """The amount to pay, in cents."""
        subtotal = sum(line.unit_price * line.quantity for line in self.lines)
        return subtotal - self.voucher
