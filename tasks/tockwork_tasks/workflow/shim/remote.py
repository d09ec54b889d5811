"""The `cylc` of a host that is reached with ssh, which has bash and no way to call the Hub."""

from tockwork_tasks.workflow.reader.rendered import CYLC_VERSION

# `message` does what tockwork_cli/shim/message.py does. The Hub copies the file as it grows.
SCRIPT = r"""#!/usr/bin/env bash
refuse() { echo "cylc: $1" >&2; exit 1; }

trim() { text=${text#"${text%%[![:space:]]*}"}; text=${text%"${text##*[![:space:]]}"}; }

record() {
    local text=$1 level=$severity shown code control
    trim
    [[ $text =~ ^([[:alnum:]_]+):[[:space:]]*(.*)$ ]] && level=${BASH_REMATCH[1]} text=${BASH_REMATCH[2]}
    shown="$now $level - $text"
    text=${text//\\/\\\\}
    text=${text//\"/\\\"}
    for code in {1..31}; do
        printf -v code %02x "$code"
        printf -v control "\\x$code"
        text=${text//$control/\\u00$code}
    done
    printf '{"time": "%s", "severity": "%s", "message": "%s"}\n' \
        "$now" "${level//[^[:alnum:]_]}" "$text" >>"$TOCKWORK_MESSAGES" ||
        refuse "The message could not be saved."
    case $level in
        WARNING | ERROR | CRITICAL) printf '%s\n' "$shown" >&2 ;;
        *) printf '%s\n' "$shown" ;;
    esac
}

message() {
    local severity=INFO texts=() now each line paragraph=
    while (($#)); do
        case $1 in
            --) shift; texts+=("$@"); break ;;
            -s | -p | --severity | --priority) severity=$2; shift ;;
            --severity=* | --priority=*) severity=${1#*=} ;;
            -[sp]?*) severity=${1:2} ;;
            -v | -q | --verbose | --quiet | --debug) ;;
            -?*) refuse "message has no option $1. Put -- before the messages." ;;
            *) texts+=("$1") ;;
        esac
        shift
    done
    set -- "${texts[@]}"
    (($#)) || refuse "Give a message, or - to read messages from standard input."
    [[ $TOCKWORK_MESSAGES ]] || refuse "Only a task's job can send a message."
    if (($# > 2)); then
        [[ $1 == "$CYLC_WORKFLOW_ID" && ($2 == "$CYLC_TASK_JOB" || $2 == "$CYLC_TASK_ID") ]] ||
            refuse 'A job sends messages for itself alone. Put quotes around one message, and'\
' "$CYLC_WORKFLOW_ID" "$CYLC_TASK_JOB" before three or more.'
        shift 2
    fi
    now=$(date -u +%FT%TZ)
    for each; do
        [[ $each == - ]] || { record "$each"; continue; }
        while IFS= read -r line || [[ $line ]]; do
            [[ $line == *[![:space:]]* ]] && { paragraph+=$line$'\n'; continue; }
            [[ $paragraph ]] && record "$paragraph"
            paragraph=
        done
        [[ -z $paragraph ]] || record "$paragraph"
    done
}

case $1 in
    message | task-message) shift; message "$@" ;;
    version | --version | -V) echo @VERSION@ ;;
    *) refuse "This host is reached with ssh, and has neither tockwork nor a way to call the Hub. \
Its cylc has only message and version. Run 'cylc $1' in a task on localhost." ;;
esac
""".replace("@VERSION@", CYLC_VERSION)
