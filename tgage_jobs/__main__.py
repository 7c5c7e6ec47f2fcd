from tgage_jobs.cli import main

main()
