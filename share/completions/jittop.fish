# jittop itself knows the candidates, each with a tab and its description.
function __jittop_candidates
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    $words[1] --complete $words[2..-1] "$current" 2>/dev/null
end
complete -c jittop -a '(__jittop_candidates)'
