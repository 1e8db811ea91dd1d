"""Lines in the layouts of Truffle's traces, for logs that no runtime at hand would write."""

COUNTERS = "|AST   40|Tier 1|Calls/Thres       9/    3|CallsAndLoop/Thres       9/  100"


def split(number, name, site="a.rb~1:0"):
    return f"[engine] split {number:3}-1a2b3c4d-4 {name:50}{COUNTERS}|SourceSection {site}\n"


def refusal(name, reason="Not enough budget. 900 > 800"):
    return f"[engine] split failed {reason} {name:50}{COUNTERS}|SourceSection a.rb~2:0\n"


def done(identity, name, seconds):
    fields = "|Tier 2|Time    12(   9+3   )ms|AST   40|Inlined   0Y   0N|IR    100/   200|CodeSize     512"
    return (
        f"[engine] opt done   id={identity:<5} {name:50}{fields}|Timestamp {int((1000 + seconds) * 1e9)}|Src a.rb:1\n"
    )
