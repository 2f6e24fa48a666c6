"""Passing a captcha: by an operator, or by a library that the operator installs."""
