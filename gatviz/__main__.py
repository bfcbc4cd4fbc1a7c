from gatviz.cli.main import main

raise SystemExit(main())
