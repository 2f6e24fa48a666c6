from avito_parser.articles.models.batches import (
    AWAITING_VALIDATION,
    JUST_TAKEN,
    MEASURED_STATES,
    NEEDS_VALIDATOR,
    OPEN_STATES,
    TRANSITIONS,
    Article,
    ArticleQuerySet,
    Batch,
    BatchQuerySet,
    State,
)
from avito_parser.articles.models.lists import (
    LONGEST_NAME,
    MOST_BUDGET,
    MOST_CARDS,
    MOST_PHOTO_LIMIT,
    MOST_PRICE,
    MOST_PRIORITY,
    MOST_SHOP_DAYS,
    OPTION_FIELDS,
    USUAL_PHOTO_LIMIT,
    ListRow,
    PartList,
)
from avito_parser.articles.models.parts import ROW_FIELDS, Brand, Condition, OtherNumber, Part, PartRow
from avito_parser.articles.models.uploads import ColumnChoice, ImportNote, Upload, UploadRow
from avito_parser.articles.models.watches import MOST_PAGES_A_DAY, MOST_WATCH_DAYS, Liveliness, Watch
