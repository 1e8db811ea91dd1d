jittop(1)

# NAME

jittop - top for JIT compilers

# SYNOPSIS

*jittop* [_TARGET_...]++
*jittop list* [_URL_...]++
*jittop snapshot*|*check*|*report*|*stacks* _TARGET_...++
*jittop stop* _TARGET_ [_PATTERN_]++
*jittop guard* [_TARGET_...]++
*jittop guard --* _COMMAND_...++
*jittop ceiling set*|*remove* _TARGET_ _PATTERN_++
*jittop ceiling list*|*undo*|*clear*|*export* _TARGET_++
*jittop knob list* _TARGET_++
*jittop knob set* _TARGET_ _NAME_ _VALUE_++
*jittop record* _TARGET_... *--output* _FILE_++
*jittop diff* _A_ _B_++
*jittop serve* [_TARGET_...]++
*jittop demo*

# DESCRIPTION

jittop shows what a running JVM's compiler is doing, names the method that eats
its memory or never settles, and stops or caps its compile with no restart. It
attaches only to a target that you name, open or have it guard, and changes one
only when asked.

A _TARGET_ is a pid, part of a process's name, a file, *-* for standard input,
the URL of *jittop serve*, Jolokia, a service's metrics page or a Prometheus,
*@*_GROUP_, or
*adb:*[_SERIAL_/]_PACKAGE_. *pid:*, *name:* and *file:* force one. A file is an
hs_err or replay file, thread dumps, a server's log, saved output of jcmd, a
flight recording, a log of compiles, a Truffle trace, an Android dump, or what
jittop itself has written. It may be compressed, or in an archive.

Sizes are like 20M or 1.5G, and times like 500ms, 15s or 2m.

# THE CONSOLE

With no command, jittop opens the console, on the targets or on a list of all on
this host. One target opens on its overview, *v*, which has the verdict and the
findings. Digits and Tab change pane, *m* lists all panes, */* filters, *<* and *>* sort, and Enter
opens a row. *X* stops a running compile, *c* sets a ceiling, *x* excludes a
method, *t* sets a threshold, *u* undoes, and *S* saves the history. *E* shows the events of a server's guard. *?* lists every key and column.

*--pane* _ID_
	Start on this pane: targets, overview, crash, memstat, compiles, deopts, splits,
	rings, savers, profile, inlining, allocations, warmup, methods, threads,
	memory, interpreter, codecache, flags, knobs, ceilings or guard.

*--trace*
	Count every compile and trap, through a log in the JVM that is removed on
	exit. Where Truffle runs, also start a flight recording, which says why its
	code is thrown away. Also for *snapshot*, *check* and *report*.

	Before JDK 23 that recording can keep a busy engine from compiling until a
	restart, so there it is left out. *--force* starts it all the same, in those
	commands and with *--exact*.

# COMMANDS

*list*
	Lists what can be watched on this host or, given one, at a _URL_, without
	attaching.

*snapshot*
	Prints panes. *--pane* picks them; *--filter* _EXPR_, *--sort* _COLUMN_,
	*--reverse* and *--top* _N_ pick rows; *--detail* adds child tables.
	*--count* _N_ prints several samples, and *--for* _TIME_ watches first.
	*--exact* gets exact figures at some cost to the target. *--at* _TIME_ picks
	a sample of a recording.

	A filter is words that must all hold: text, !text, a|b, peak>10M,
	result=oom or method~REGEX.

*check*
	Watches *--for* _TIME_ (15s), or reads a file to its end, and prints the
	alerts.

*report*
	Watches as *check* does, and prints for each target whether the JIT is at
	fault, the findings with evidence and advice, and where the CPU and the
	memory go. *--format* is text, json, markdown or html, which is one page with
	charts and a flame graph. A report holds no command line and no environment.

*stacks*
	Prints a flight recording's samples as collapsed stacks. *--exact* starts a
	recording, and *--for* says how long.

*stop*
	Ends the running C2 compiles that match _PATTERN_, or the one that has run
	away. The method then runs as C1 code. A stop writes one word into the JVM's
	memory, and can crash it, though rarely. JDK 17 before 17.0.11, 21 before
	21.0.2 and all but those and 22 to 25 need *--force*. *--dry-run* states the
	risk and changes nothing.

*guard*
	Stops a compile that passes *--compile-memory* _SIZE_ (512M) or
	*--compile-time* _TIME_ (5m of CPU), and the largest one once the cgroup has
	less than *--headroom* _SIZE_ (64M) left. Each level can be *off*. It guards
	the targets, every JVM on this host, or those of a _COMMAND_, which keeps
	jittop's pid, and has its signals and exit status. *--force* and *--dry-run*
	are as for *stop*, and *--for* _TIME_ ends it.

	Each event goes to standard error, as JSON to *--log* _FILE_, and as JSON to
	the standard input of *--exec* _PROGRAM_.

	It remembers what it has stopped, and what was growing when a JVM was killed,
	and excludes that from C2 at the next start. *--list*, *--forget* _PATTERN_
	and *--export* show, remove and print those; *--directives* _FILE_ goes with
	the last. It also sets the standing ceilings of *jittop-config*(5).

*ceiling*
	*set* takes one of *--memory* _SIZE_, *--nodes* _N_ and *--exclude*.
	*--compiler* is c2, c1 or all. *--dry-run* explains and changes nothing.
	*undo* reverses your latest change, by command or by key.
	*clear* removes only jittop's own. *export* prints launch flags, or writes
	*--directives* _FILE_; for a crash log or another file, they are the flags
	that would have avoided its alerts. A _PATTERN_ is a method such as a.B::c, with \* at
	either end of a name. A ceiling outlives jittop.

*knob*
	Lists or sets the knobs of a program that links *jittop-probe*(3).

*record*
	Keeps every pane in the new file *--output* _FILE_, under *--max-size* _SIZE_
	(256M), until the targets end or *--for* _TIME_. *jittop* _FILE_ replays it.

*diff*
	Compares two runs by method, and leads with the changes that touch hot code.
	It samples running JVMs *--for* _TIME_ (5s). *--fail-if* _EXPR_ makes it exit
	with 3 if a method passes that filter.

*serve*
	Offers targets over HTTP on *--listen* _HOST:PORT_ (127.0.0.1:7878), to
	consoles and to Prometheus. *--token-file* holds the main token, and
	*--read-token-file* one that can only read. Changes need *--allow-changes*.
	Off loopback it needs *--cert* and *--key*, or *--allow-plain-http*. *--all*
	lists every target beside those named, *--metrics-top* _N_ bounds the methods
	in /metrics, and *--record* _FILE_ records. *--guard* also guards the targets,
	with the options of *guard*.

*demo*
	Starts a JVM that misbehaves, and opens the console on it.

# OPTIONS

*--format* text|json|csv
	CSV needs exactly one pane. *report* has markdown and html in place of csv.

*--interval* _TIME_, *--timeout* _TIME_
	Between samples (1s), and for one call to a target (5s).

*--retention* _TIME_
	The history that a ring should hold (1s).

*--readonly*, *--no-attach*, *--no-memory*
	Change nothing in any target; send it no signal and no command; never read
	its memory.

*--token-file* _FILE_, *--basic-file* _FILE_, *--ca-file* _FILE_, *--header* _HEADER_
	How to get into URLs.

*--config* _FILE_
	Instead of the file of *jittop-config*(5).

*--help*, *--version*
	Print the options of a command, or the version.

# EXIT STATUS

0 done, 1 failed or refused, 2 wrong usage, 3 *check* or *report* saw an alert,
or *diff* a regression. *guard --* _COMMAND_ exits as the command does.

# SEE ALSO

*jittop-config*(5), *jittop-probe*(3), and the manual in share/doc/jittop, where
safety.md says what jittop does to a target.
