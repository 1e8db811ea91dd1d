"""Lines in the layouts of Truffle's traces, for logs that no runtime at hand would write."""

COUNTERS = "|AST   40|Tier 1|Calls/Thres       9/    3|CallsAndLoop/Thres       9/  100"


def split(number, name, site="a.rb~1:0", calls=4):
    return f"[engine] split {number:3}-1a2b3c4d-{calls} {name:50}{COUNTERS}|SourceSection {site}\n"


def polymorphic(node, name, caller):
    """A node of `name` has met several types, so that is to be split, and its one caller with it."""
    events = [
        (f"Polymorphic event! Source: {node}@2d272b0d", name),
        ("One caller! Analysing parent.", name),
        ("  Set needs split to true", caller),
        ("Set needs split to true via parent", name),
    ]
    return "".join(f"[engine] [poly-event] {message:70} {target}\n" for message, target in events)


def refusal(name, reason="Not enough budget. 900 > 800"):
    return f"[engine] split failed {reason} {name:50}{COUNTERS}|SourceSection a.rb~2:0\n"


def timestamp(seconds):
    return f"Timestamp {int((1000 + seconds) * 1e9)}"


def opt(verb, identity, name, fields):
    return f"[engine] opt {verb:6} id={identity:<5} {name:50} |{fields}\n"


def done(identity, name, seconds, more="", clock=timestamp):
    fields = "Tier 2|Time    12(   9+3   )ms|AST   40|Inlined   0Y   0N|IR    100/   200|CodeSize     512"
    return opt("done", identity, name, f"{fields}{more}|{clock(seconds)}|Src a.rb:1")


def deopt(identity, name, seconds):
    return opt("deopt", identity, name, f"{'':111}|{timestamp(seconds)}|Src a.rb:1")


def invalidated(identity, name, seconds, reason):
    return opt("inval.", identity, name, f"{timestamp(seconds)}|Src a.rb:1 0x288abf4c|Reason {reason}")


def failed(identity, name, seconds, reason):
    return opt("failed", identity, name, f"Tier 1|Time 9(8+1)ms|Reason: {reason}|{timestamp(seconds)}|Src a.rb:1")
