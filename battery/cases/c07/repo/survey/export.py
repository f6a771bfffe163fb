MIN_TEAM_SIZE = 5


def rows(survey, responses, team_sizes):
    for response in responses:
        large_enough = team_sizes[response.team] >= MIN_TEAM_SIZE
        yield {
            "subject": survey.handle_for(response),
            "team": response.team if large_enough else None,
            "scores": response.scores,
        }
