jittop-config(5)

# NAME

jittop-config - the configuration of jittop

# DESCRIPTION

This file changes the keys, the levels of alerts and other defaults of
*jittop*(1). It is _$XDG_CONFIG_HOME/jittop/config.ini_, by default under
_~/.config_. It need not exist, and jittop never writes to it. It has these
sections:

*[general]*
	*interval*, *timeout*, *readonly*, *no-attach* and *no-memory*, as the options.

*[keys]*
	An action and its keys, or *none*. The console's help names the actions.

*[alerts]*
	A rule and its level, or *off*. The console's help names the rules.

*[thresholds]*
	_PANE.COLUMN_ and a level, past which a row raises an alert. The level may
	start with *<* or *>*.

*[remote]*
	*token-file*, *basic-file*, *ca-file* and *header*, for every URL.

*[group* _NAME_*]*
	*targets*, which *@*_NAME_ stands for, and the keys of *[remote]* for them.
	When you open a JVM from a Prometheus's list, jittop contacts its server only
	if some group names that server.

*[ring* _NAME_*]*, *[saver* _NAME_*]*
	Show a service's metrics in the pane rings or savers, with one row for each
	value of *label*. A ring has the keys *capacity*, *used*, *free*, *written*,
	*lost* and *kind*. A saver has *wakeups*, *writes*, *skipped*, *failed* and
	*bytes*. A value is a metric's name, perhaps with {matchers} and a factor.

	The built-in sections are in _/usr/share/jittop/metrics.ini_, and include
	*[process* _NAME_*]* and *[codeheap* _NAME_*]*. *enabled = no* removes one.

*[ceilings]*, *[ceilings* _NAME_*]*
	Ceilings for C2 that *jittop guard* sets as a JVM starts: on every JVM, or
	on those with _NAME_ in their name, in any letter case. A line is
	*exclude =* _PATTERN_, *nodes =* _N PATTERN_ or *memory =* _SIZE PATTERN_,
	and may have several patterns. For one pattern and kind, a section with a
	name beats the one without, and then the later line wins.

# EXAMPLE

```
[keys]
quit = q F10 Ctrl-X

[alerts]
compile-memory = 256M

[thresholds]
targets.rss = 1.5G

[group web]
targets = https://web1:7878 https://web2:7878
token-file = ~/.config/jittop/web-token

[ring jobs]
label = queue
capacity = jobs_queue_capacity
used = jobs_queue_length

[ceilings shop]
exclude = com.acme.Rules::evaluate
nodes = 15000 com.acme.Report::render
```

# FILES

_$XDG_STATE_HOME/jittop/thresholds.ini_
	Thresholds set by key. They override those of the configuration.

_$XDG_STATE_HOME/jittop/undo_
	The changes that *jittop ceiling undo* can reverse.

_$XDG_STATE_HOME/jittop/guard_
	The methods that *jittop guard* remembers, one file each.

_$XDG_STATE_HOME/jittop/token_
	The token that *jittop serve* makes when it is given none.
