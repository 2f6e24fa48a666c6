"""Giving a captcha to the handler, and seeing what the page is afterwards."""

import asyncio
import logging
from dataclasses import replace

from django.conf import settings

from avito_parser.parsing.browser.loading import look_again
from avito_parser.parsing.browser.tab import Tab
from avito_parser.parsing.captcha import Handler
from avito_parser.parsing.pages.values import PageState
from avito_parser.parsing.visits import Visit

logger = logging.getLogger(__name__)


async def try_to_pass(tab: Tab, handler: Handler, wall: Visit) -> Visit:
    document, believed = tab.document, False
    try:
        async with asyncio.timeout(settings.CAPTCHA_TIMEOUT.total_seconds()):
            believed = await handler(tab.page)
    except TimeoutError:
        logger.warning("The captcha handler ran out of time.")
    except Exception as error:  # noqa: BLE001 - a handler is somebody else's code, and must not take the worker down
        logger.warning("The captcha handler failed with %s.", type(error).__name__)
    if not believed and tab.document is document:
        return wall
    visit = await look_again(tab, document, wall)
    return replace(visit, passed_a_wall=visit.page.state is not PageState.CAPTCHA)
