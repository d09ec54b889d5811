"""The code of the child process that renders a Jinja2 template. The Hub never imports it."""
