#!/bin/sh
# What ssh runs in place of a prompt. BatchMode does not reach the ssh that serves a jump host, and
# that takes a refusal for an empty password, enough of which lock an account. So it is ended.
[ -z "$SSH_ASKPASS_PROMPT" ] || exit 1 # a notice, or a question to which no is an answer
printf 'ssh would have to ask: %s\n' "$1" >&2
kill -s KILL "$PPID"
