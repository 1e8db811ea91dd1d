# jittop itself knows the candidates. With none, bash offers files.
_jittop() {
    mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | cut -f 1)
}
complete -o default -F _jittop jittop
