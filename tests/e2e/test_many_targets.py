"""More targets than jittop may open files for, in a pid namespace that holds nothing else."""

import json
import re
import subprocess
from pathlib import Path

from harness import JITTOP, ROOT, as_root, wait_for

GROWER = ROOT / "build" / "default" / "tests" / "grower"
PROBES = 60
LEFT_OUT = r"(\d+) more targets are left out, since jittop may open only 100 files; raise `ulimit -Hn`"


def among_probes(spawn, limit):
    """The start of a command that runs beside the probes, under that `ulimit`."""
    script = f"mount -t tmpfs none /dev/shm; exec 3<&0; for i in $(seq {PROBES}); do {GROWER} <&3 & done; exec cat"
    host = spawn("unshare", "--pid", "--kill-child", "--mount-proc", "sh", "-c", script, ready=None)
    wait_for(lambda: host.output().count("READY") == PROBES, host.output)
    first = Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text().strip()
    return ["nsenter", "-t", first, "--pid", "--mount", "sh", "-c", f'ulimit {limit}; exec "$@"', "sh"]


def list_targets(wrapper):
    result = subprocess.run([*wrapper, JITTOP, "list", "--format", "json"], capture_output=True, text=True, check=True)
    return json.loads(result.stdout)["targets"], result.stderr


@as_root
def test_a_low_soft_limit_is_raised(spawn):
    targets, messages = list_targets(among_probes(spawn, "-Sn 100"))
    assert len(targets) == PROBES and messages == ""


@as_root
def test_list_counts_the_targets_that_a_hard_limit_leaves_out(spawn):
    targets, messages = list_targets(among_probes(spawn, "-n 100"))
    assert len(targets) + int(re.search(LEFT_OUT, messages)[1]) == PROBES
    assert {target["panes"]["targets"]["state"] for target in targets} == {"ok"}


@as_root
def test_the_console_says_so_above_its_list(spawn, terminal):
    program, *wrapper = among_probes(spawn, "-n 100")
    screen = terminal(120, 80).start(*wrapper, JITTOP, program=program).expect(LEFT_OUT)

    def accounts_for_all():
        text = screen.screen()
        return len(re.findall(r"probe +grower$", text, re.M)) + int(re.search(LEFT_OUT, text)[1]) == PROBES

    wait_for(accounts_for_all, screen.screen)
    screen.quit()
