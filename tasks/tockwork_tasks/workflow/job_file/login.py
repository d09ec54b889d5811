"""Gives a job what a login shell has: the profile's variables, functions, umask and limits.

A login can cost a hundred times what a small job does. So one job logs in, and keeps the effect,
as bash, in the file $TOCKWORK_LOGIN for the jobs of the next minute. Once the Hub has gone, another
user could make a folder of that name, so a job uses only one that is its own.
"""

from pathlib import Path

from tockwork_server.home import drafting
from tockwork_tasks.workflow.job_file.context import path_word

PLACE = ".tockwork/login.bash"

# Debian's /etc/profile starts PATH anew, which would hide the programs that the node was given.
PROGRAM = r"""
tockwork_log_in() {
    local tockwork_before=$(declare -p)$'\n' tockwork_names=$(compgen -e)
    local tockwork_limits=$(ulimit -Sa) tockwork_path=$PATH tockwork_each
    unset -f tockwork_log_in
    {
        [[ -r /etc/profile ]] && source /etc/profile
        [[ :$PATH: == *":$tockwork_path:"* ]] || PATH=$tockwork_path:$PATH
        for tockwork_each in ~/.bash_profile ~/.bash_login ~/.profile; do
            [[ -r $tockwork_each ]] && { source "$tockwork_each"; break; }
        done
    } </dev/null >/dev/null 2>&1
    set +eu
    IFS=$' \t\n'
    for tockwork_each in $tockwork_names; do
        [[ ${!tockwork_each+set} ]] || echo "unset $tockwork_each"
    done
    for tockwork_each in $(compgen -v); do
        case $tockwork_each in
            BASH_ENV) ;;
            BASH* | tockwork_* | _ | PWD | OLDPWD | RANDOM | SRANDOM) continue ;;
            SECONDS | EPOCH* | LINENO | FUNCNAME | PIPESTATUS | HISTCMD) continue ;;
            DIRSTACK | GROUPS | SHELLOPTS) continue ;;
        esac
        declare -p "$tockwork_each" && printf '\0'
    done | while IFS= read -r -d '' tockwork_each; do
        [[ $tockwork_before == *"$tockwork_each"* ]] || printf %s "$tockwork_each"
    done
    shopt -q extglob && echo "shopt -s extglob"
    declare -f
    umask -p
    [[ $(ulimit -Sa) == "$tockwork_limits" ]] || for tockwork_each in c d f l m n s t u v; do
        echo "ulimit -S$tockwork_each $(ulimit -S$tockwork_each)"
    done
    echo ": logged in"
}

tockwork_state=$(tockwork_log_in)
if [[ $tockwork_state != *": logged in" ]]; then
    echo "The login profile ends the shell, with exit or exec. Let only an interactive one do so." >&2
    exit 1
fi
printf '%s\n' "$tockwork_state"

[[ -O ${TOCKWORK_LOGIN%/*} && ! -L ${TOCKWORK_LOGIN%/*} ]] || exit 0
printf -v now '%(%s)T' -1 2>/dev/null || exit 0
umask 077
{
    echo "printf -v tockwork_now '%(%s)T' -1"
    echo "((tockwork_now >= $now && tockwork_now < $now + 60)) || return"
    for file in /etc/profile /etc/profile.d ~/.bash_profile ~/.bash_login ~/.profile ~/.bashrc; do
        [[ -e $file ]] && test='-e %q && $TOCKWORK_LOGIN -nt %q' || test='! -e %q%.0s'
        printf "[[ $test ]] || return\n" "$file" "$file"
    done
    printf '%s\n' "$tockwork_state"
} 2>/dev/null >"$TOCKWORK_LOGIN.$$" && command -p mv -f "$TOCKWORK_LOGIN.$$" "$TOCKWORK_LOGIN" ||
    command -p rm -f "$TOCKWORK_LOGIN.$$"
"""


def install(run_folder: Path) -> None:
    """Safe to repeat while jobs use the folder."""
    with drafting(run_folder / PLACE) as draft:
        draft.write_text(PROGRAM, "utf-8")


def call(run_folder: str) -> str:
    """The lines with which a job file begins."""
    return f"""\
[[ -O ${{TOCKWORK_LOGIN:-}} ]] && source "$TOCKWORK_LOGIN" 2>/dev/null || {{
    tockwork_login=$("$BASH" {path_word(f"{run_folder}/{PLACE}")}) || exit
    eval "$tockwork_login" 2>/dev/null
}}"""
