pathyard_unit_test(url yard_queue)
pathyard_unit_test(client Pathyard::client)
