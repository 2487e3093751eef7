CENTS = 100

def from_cents(column):
    return "ROUND({} / {}.0, 2)".format(column, CENTS)
