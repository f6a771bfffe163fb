from email.message import EmailMessage

SENDER = "pulse@example.com"


def invitation(survey, address):
    # The subject tells the reader what the survey is about.
    subject = f"Five minutes on {survey.topic}"
    message = EmailMessage()
    message["From"] = SENDER
    message["To"] = address
    message["Subject"] = subject
    message.set_content(f"The survey is open until {survey.closes_on}.")
    return message
