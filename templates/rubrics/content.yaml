criteria:
  - The text achieves the purpose that the task states.
  - The text is accurate. It invents no fact, figure, name or quotation, and contradicts nothing in the task.
  - The tone and voice are those that the task asks for or, if it names none, suit the intended reader.
  - The text is finished, with no part missing and nothing left to be filled in.
