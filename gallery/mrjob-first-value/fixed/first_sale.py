from mrjob.job import MRJob


class FirstSale(MRJob):
    def mapper(self, _, line):
        date, _, product, _ = line.split(",")
        yield product, date

    def reducer(self, product, dates):
        yield product, min(dates)


if __name__ == "__main__":
    FirstSale.run()
