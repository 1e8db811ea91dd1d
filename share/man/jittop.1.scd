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

jittop says whether a JVM's trouble is its JIT compiler, and names the method.
It can stop a compile that runs away, or cap later ones, with no restart.

To begin, run *jittop* _PID_ for a live screen, or *jittop report* _PID_ for a
verdict in text. jittop attaches only to a JVM that you name, open or guard. It
changes one only when you ask.

jittop sees most when it may read the JVM's memory. On Ubuntu and in containers,
that takes root or CAP_SYS_PTRACE.

# EXAMPLES

*jittop report 4242*
	Is it the JIT? Watches for 15 s, and gives a verdict with its evidence.

*jittop stop 4242*
	Ends the compile that is eating the memory.

*jittop guard -- java -jar app.jar*
	Runs a service, and stops such a compile before the container is killed.

*jittop report hs_err_pid4242.log*
	Says whether the JIT caused a crash.

*jittop diff before.jfr after.jfr*
	Says which hot method has become slower, and why.

# TARGETS

A _TARGET_ is one of these. *pid:*, *name:* or *file:* in front forces that form.

- A pid, or part of a process's name.
- A file, or *-* for standard input. It may be compressed, or in an archive.
- The URL of *jittop serve*, of Jolokia, of a service's metrics page, or of a
  Prometheus.
- *@*_GROUP_, which stands for several targets. See *jittop-config*(5).
- *adb:*[_SERIAL_/]_PACKAGE_, an app on an Android device.

jittop tells a file's kind from its content. It reads hs_err and replay files,
thread dumps, server logs, saved output of jcmd, flight recordings, logs of
compiles, Truffle's traces, Android dumps, and its own recordings and JSON.

Sizes are like 20M or 1.5G, and times like 500ms, 15s or 2m.

# THE CONSOLE

With no command, jittop opens the console. With no target either, it lists every
JVM on this host, and Enter opens one. The first screen of a JVM is its overview,
which has the verdict. Each screen is a table, called a pane.

*?*, *q*
	Explain every key and column; quit.

Digits, Tab, *m*, *v*
	Go to a pane; to the next; to the list of all panes; to the overview.

*/*, *<*, *>*, Enter
	Filter; sort by another column; open a row.

*X*, *c*, *x*, *u*
	Stop a running compile; set a ceiling on a method's later compiles; exclude
	the method from C2; undo.

*t*, *S*, *E*
	Set a threshold; save the history; show the events of a server's guard.

*--pane* _ID_
	Start on this pane: targets, overview, crash, memstat, compiles, deopts, splits,
	rings, savers, profile, inlining, allocations, warmup, methods, threads,
	memory, interpreter, codecache, flags, knobs, ceilings or guard.

*--trace*
	Count every compile and trap, through a log in the JVM that is removed on
	exit. Where Truffle runs, also start a flight recording, which says why its
	code is thrown away. Also for *snapshot*, *check* and *report*.

	Before JDK 23, a recording can keep a busy Truffle engine from compiling
	until a restart. There *--trace* leaves it out, and *--exact* is refused.
	*--force* takes the risk.

# COMMANDS

*list*
	Lists what can be watched on this host, or at a _URL_. It attaches to nothing.

*snapshot*
	Prints panes. *--pane* picks them; *--filter* _EXPR_, *--sort* _COLUMN_,
	*--reverse* and *--top* _N_ pick rows; *--detail* adds child tables.
	*--count* _N_ prints several samples, and *--for* _TIME_ watches first.
	*--exact* starts a log or a flight recording in the JVM, for exact figures. *--at* _TIME_ picks
	a sample of a recording.

	A filter is words that must all hold: text, !text, a|b, peak>10M,
	result=oom or method~REGEX.

*check*
	Watches *--for* _TIME_ (15s), or reads a file to its end. It prints the
	alerts, and exits with 3 if there was one.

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
	memory, and can crash it, though rarely. It is allowed on x86-64, for JDK 17
	from 17.0.11, 21 from 21.0.2, and 22 to 25. Anything else needs *--force*. *--dry-run* states the
	risk and changes nothing.

*guard*
	Stops runaway compiles unattended. It guards the targets or, with none, every
	JVM on this host. Given a _COMMAND_, it runs that and guards its JVMs. The
	command keeps jittop's pid, gets its signals, and gives the exit status.

	It stops a compile that has grown by *--compile-memory* _SIZE_ (512M), or
	has used *--compile-time* _TIME_ (5m) of CPU. It also stops the largest one
	once the cgroup has less than *--headroom* _SIZE_ (64M) left. Each level can
	be *off*. *--force* and *--dry-run* are as for *stop*, and *--for* _TIME_
	ends the guard.

	Each event goes to standard error, as JSON to *--log* _FILE_, and as JSON to
	the standard input of *--exec* _PROGRAM_.

	The guard remembers each method that it has stopped, and one whose compile
	was growing when its JVM was killed. It excludes those from C2 at the next
	start, and sets the ceilings of *jittop-config*(5) too. *--list* shows the
	methods, and *--forget* _PATTERN_ removes some. *--export* prints them as
	launch flags, or writes *--directives* _FILE_.

*ceiling*
	A ceiling limits a method's later compiles. It lasts until it is removed or
	the JVM ends. A _PATTERN_ is a method such as a.B::c, and may have \* at
	either end of a name.

	*set* takes one of *--memory* _SIZE_, *--nodes* _N_ and *--exclude*.
	*--compiler* is c2, c1 or all. *--dry-run* explains and changes nothing.
	*undo* reverses your latest change, whether by command or by key.
	*clear* removes only jittop's own ceilings.

	*export* prints the ceilings as launch flags, or writes *--directives* _FILE_.
	Given a crash log or another file, it prints the flags that would have
	avoided its alerts.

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

*--interval* _TIME_
	The time between samples (1s).

*--timeout* _TIME_
	How long one call to a target may take (5s).

*--retention* _TIME_
	The history that a ring buffer should hold (1s).

*--readonly*
	Change nothing in any target.

*--no-attach*
	Send a target no signal and no command. Its memory is still read.

*--no-memory*
	Never read a target's memory.

*--token-file* _FILE_, *--basic-file* _FILE_, *--ca-file* _FILE_, *--header* _HEADER_
	For URLs: a bearer token, USER:PASSWORD, the authority to trust, and more
	headers.

*--config* _FILE_
	Instead of the file of *jittop-config*(5).

*--help*, *--version*
	Print the options of a command, or the version.

# EXIT STATUS

0 done, 1 failed or refused, 2 wrong usage, 3 *check* or *report* saw an alert,
or *diff* a regression. *guard --* _COMMAND_ exits as the command does.

# SEE ALSO

*jittop-config*(5), *jittop-probe*(3), and the manual in share/doc/jittop. Begin
there with symptoms.md. safety.md says what jittop does to a target.
