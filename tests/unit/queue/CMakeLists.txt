pathyard_unit_test(url yard_queue)
