"""`gatviz inspect`"""

import json
from argparse import Namespace

from gatviz.cli.source import read_source
from gatviz.core.wording import listed
from gatviz.data.summary import headline, role_lines, summary
from gatviz.data.targets.choose import computed_targets, label_columns


def run(options: Namespace) -> None:
    data = read_source(options)
    if options.json:
        print(json.dumps(summary(data), indent=2))
        return
    print(f"{data.name}: {headline(data)}.")
    for line in role_lines(data):
        print(line)
    if data.columns:
        print(f"Other columns: {listed(list(data.columns), 50)}.")
    print(f"Targets: {listed([*label_columns(data), *computed_targets(data)], 50)}.")
    for line in data.remarks:
        print(line)
