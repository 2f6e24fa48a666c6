"""Crawling whole catalogues and feeds on a schedule."""
