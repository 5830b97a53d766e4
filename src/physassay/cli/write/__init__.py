"""Writing a family, and adding evidence to it."""

from physassay.cli.menu import Commands
from physassay.cli.write import evidence, families, history, kit

COMMANDS: Commands = {
    "new": kit.new,
    "list": families.list_families,
    "solve": families.solve,
    "check": kit.check,
    "show": kit.show,
    "referee": evidence.referee,
    "attest": evidence.attest,
    "sign": evidence.sign,
    "pack": families.pack,
    "history": history.history,
}
