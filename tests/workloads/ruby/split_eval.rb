# Each filter is parsed anew. Its calls are new call sites, and Truffle copies Array#map for every one of them.
def bulk(value)
  value.length * 2
end

samples = [[1, 2], 'abc']
(samples + [{ key: 1 }]).cycle(3) { |value| bulk(value) }
puts 'READY'
$stdout.flush
1.step do |serial|
  filter = eval("proc { |values| values.map { |value| bulk(value) - #{serial} } }")
  3.times { filter.call(samples) }
  sleep 0.02
end
