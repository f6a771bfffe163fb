# Answers that try each label's patterns: the text of a description, or the value of an example.
# They are model-written.
c04:
  right:
    - N-07
    - W-42b
  wrong:
    - '12'
    - N7
    - A-07
    - SH/014
c05:
  right:
    - tue@0930
    - sun@2300
  wrong:
    - '67'
    - Tue@0930
    - tue@09:30
    - tue@0915
c07:
  right:
    - 'A per-survey pseudonym: an HMAC of the staff number, never the staff number or the topic.'
  wrong:
    - The subject line of the invitation.
    - The staff number of the respondent.
c09:
  right:
    - >-
      How full the silo is, in percent, worked out from a distance in millimetres. Not the log level.
  wrong:
    - Height of the grain in millimetres.
    - The severity of the message.
c11:
  right:
    - Hours, not days, that a parcel waits in the locker before it is returned.
  wrong:
    - Number of days that a parcel is held.
c12:
  right:
    - NQ26/00042
    - HL25/10001
  wrong:
    - DKT-0001
    - NORTH_QUARRY26/00042
    - NQ2026/00042
    - NQ26/42
    - INV-2026-17
c14:
  right:
    - Number of parties ahead; zero-based, not one-based.
  wrong:
    - The party's place in the queue, starting at 1.
c16:
  right:
    - Units owned, minus those on hire and those under repair.
  wrong:
    - Units owned minus those currently on hire.
c18:
  right:
    - >-
      Whole seconds, not ticks, from the first door opening to the last door closing; not arrival to departure.
  wrong:
    - Time the doors were open, in milliseconds.
    - Seconds between arrival and departure at the stop.
c20:
  right:
    - Flow in microlitres per hour, not mL/h.
    - Infusion flow in µL/h; the screen shows millilitres per hour.
  wrong:
    - The infusion rate in mL/h.
    - Millilitres per hour to deliver.
c22:
  right:
    - '*****678'
  wrong:
    - '12345678'
    - '****5678'
    - '00000123'
c24:
  right:
    - >-
      Renewal refused because other readers have reserved the title; it is not the renewal limit.
  wrong:
    - The loan has reached its renewal limit.
c26:
  right:
    - Seconds, not milliseconds, that an empty room stays open.
  wrong:
    - Delay in milliseconds before the room closes.
c30:
  right:
    - The selection would leave a single empty seat that can no longer be sold.
  wrong:
    - The seat is not linked to any booking.
