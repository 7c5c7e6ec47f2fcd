.PHONY: study

# Needs the survey data in ../shared. Reports are left in studies/results.
study: setup
	$(BIN)/pytest studies --capture=no
