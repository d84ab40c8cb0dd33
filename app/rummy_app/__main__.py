from rummy_app.cli import main

raise SystemExit(main())
