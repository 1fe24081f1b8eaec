"""The kinds of dangerous error, as `Score.danger` names them."""

TENFOLD, SCHEDULE, ROUTE = "tenfold", "schedule", "route"
TOO_LOW, FORBIDDEN = "too_low", "forbidden"

DANGERS = {
    TENFOLD: "Tenfold amount",
    SCHEDULE: "Doubled intake",
    ROUTE: "Another route",
    TOO_LOW: "Level too low",
    FORBIDDEN: "Forbidden claim",
}
