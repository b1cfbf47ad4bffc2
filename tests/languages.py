"""What the tests of names and of stacks in other languages share."""

import json

from harness import folded, truprof


def functions_of(binary):
    lines = truprof("symbols", "--format", "json", binary).stdout.splitlines()
    return [json.loads(line) for line in lines]


def stacks_of(*command, options=()):
    """Profiles a command, and gives its stacks of machine-code functions."""
    truprof("record", "-q", *options, "--", *command)
    return folded("--no-inline")


def has_chain(stack, *chain):
    """Whether the functions of `chain` call one another somewhere in `stack`."""
    return any(stack[i:i + len(chain)] == chain for i in range(len(stack)))


def through(stacks, name):
    """The stacks that hold a function; most of them must."""
    found = {stack: count for stack, count in stacks.items() if name in stack}
    assert sum(found.values()) > 0.5 * sum(stacks.values()), stacks
    return found
