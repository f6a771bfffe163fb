CREATE TABLE properties (account_id integer PRIMARY KEY, supply_class text, supply_size integer);
CREATE TABLE pipes (account_id integer NOT NULL, supply_pipe_class text CHECK (supply_pipe_class IN ('C', 'D', 'E')));
