"""A job's `cylc` prints the Hub's warnings from outside any click command."""

from tockwork_cli.output import print_warnings


def test_a_warning_is_printed_with_no_command_under_way(capsys):
    words = "Already finished: 1/a."
    details = [{"code": "passed_over", "message": words, "actions": []}]
    print_warnings({"warnings": [words], "warning_details": details})
    assert words in capsys.readouterr().err
