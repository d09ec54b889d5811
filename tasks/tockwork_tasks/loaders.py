"""The environment variables that decide what code runs, and so never take a stranger's value."""

import re

_PREFIXES = (
    *("BASH", "LD_", "DYLD_", "PYTHON", "PERL", "RUBY", "GIT_", "LUA_", "JULIA_", "TCL", "SSH_"),
    *("R_LIBS", "R_PROFILE", "R_ENVIRON", "LMOD_", "CONDA", "XDG_", "OPENSSL_", "GLIBC_"),
    *("SBATCH_", "SLURM_", "CYLC_", "TOCKWORK_", "tockwork_"),
)
_SUFFIXES = ("_OPTIONS", "_PRELOAD", "LIBRARY_PATH", "PLUGIN_PATH")
_NAMES = (
    "(CD|CLASS|GCONV_|NODE_|MODULE|F|LIB|LOC|NLS|MAIL|GEM_|AWK)?PATH|(JAVA_|GEM_|R_|MODULES)?HOME",
    "ENV|SHELL|SHELLOPTS|PS[0-4]|IFS|PROMPT_COMMAND|ZDOTDIR|GLOBIGNORE|EXECIGNORE|POSIXLY_CORRECT",
    "EDITOR|VISUAL|PAGER|BROWSER|LESSOPEN|RSYNC_RSH|MAKEFLAGS|MAKEFILES|CC|CXX|FC",
    "S?RANDOM|OPTIND|HISTCMD|SECONDS|LINENO|MAILCHECK",  # bash evaluates what these are set to
)
_NAME = re.compile("|".join(_NAMES))


def is_loader(variable: str) -> bool:
    return (
        variable.startswith(_PREFIXES)
        or variable.endswith(_SUFFIXES)
        or bool(_NAME.fullmatch(variable))
    )
