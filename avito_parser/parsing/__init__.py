"""How Avito's pages become stored searches and cards. `crawler` runs the steps, which are, in reading order:

1. `queue` hands a worker its next task: a part's search, or a listing's card.
2. `addresses` gives the page's address, `browser` loads it, and `captcha` deals with a captcha in the way.
3. `pages` reads the HTML into values, and `pages.state` tells what kind of page it is.
4. `outcomes` says what that kind of page means for the task: go on, try again, or give up.
5. `searches` stores a page of results as sightings, and `cards` stores a card as a snapshot. `texts` stores the words.

Nothing here judges a listing. `validation` does that, and asks `cards` for those that are worth reading.
"""
