"""The `gatviz` command. Each subcommand imports its libraries only when it runs."""
