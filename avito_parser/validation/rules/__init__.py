"""The mechanical rules: values in, verdicts out. No Django or network here."""
